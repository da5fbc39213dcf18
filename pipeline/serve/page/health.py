"""Each step of the pipeline, with its last run, its backlog and its error."""

from pathlib import Path
from typing import NamedTuple

from flask import Blueprint, render_template

from pipeline.base.terminal import counted
from pipeline.doctor import status
from pipeline.doctor.status import Status
from pipeline.health import Outcome
from pipeline.ingest.job import Job
from pipeline.privacy import rules_in_force
from pipeline.tasks.actions import Actions

PURPOSES = {
    "capture": "Saves a chat after each reply",
    "convert": "Reads transcripts into the archive",
    "scrub": "Applies changed scrub rules",
    "index": "Keeps search and briefs current",
    "instructions": "Files learnings",
    "embed": "Prepares the search by meaning",
    "mine": "Files sessions in MemPalace",
    "mirror": "Shares the archive with your other computers",
    "team": "Sends shared projects to the team's server",
}

routes = Blueprint("health", __name__)


class Step(NamedTuple):
    name: str
    purpose: str
    outcome: Outcome | None
    backlog: str


def read() -> tuple[Status, list[Step]]:
    state, actions = status.gather(Path.cwd()), Actions(Job())
    backlogs = {
        "capture": counted(state.queued, "hook call") if state.queued else "",
        "convert": counted(state.unimported, "chat") if state.unimported else "",
        "scrub": "changed rules" if state.sessions and not rules_in_force.are_current() else "",
        "index": "changed sessions" if state.sessions and not actions.is_indexed() else "",
        "instructions": "" if actions.are_learnings_filed() else "changed sessions or logs",
        "embed": "changed sessions" if state.sessions and not actions.is_embedded() else "",
        "mine": counted(state.unfiled, "session") if state.unfiled else "",
    }
    if state.team:
        backlogs["team"] = state.team.backlog
    optional = {"team": state.team, "mirror": state.mirror}
    names = [name for name in PURPOSES if optional.get(name, True)]
    # Each host records its own captures. A failure stands for the step, and else the latest.
    outcomes = {
        "capture" if each.step.startswith("capture-") else each.step: each
        for each in sorted(state.steps, key=lambda each: (bool(each.error), each.time))
    }
    failing = [name for name, outcome in outcomes.items() if outcome.error]
    return state, [
        Step(name, PURPOSES.get(name, ""), outcomes.get(name), backlogs.get(name, ""))
        for name in dict.fromkeys([*names, *failing])
    ]


@routes.get("/health")
def show() -> str:
    state, steps = read()
    return render_template("health.html", state=state, steps=steps)
