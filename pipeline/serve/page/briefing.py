"""The brief and its pitfalls, pinning and hiding, and what recent chats were given."""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from pipeline.base.errors import UserError
from pipeline.brief import pins, tokens
from pipeline.brief.layout import Brief, Line
from pipeline.hook.state import Injected, recent_injections
from pipeline.learnings import upkeep
from pipeline.memory import Memory
from pipeline.model.marking import mark
from pipeline.privacy.scope import Scope, visible_projects
from pipeline.search.hits import Entry, Origin
from pipeline.serve.page import parameters
from pipeline.serve.page.conversation import KEY

HANDLE = rf"learning:[0-9a-f]+|{KEY}(:[a-z]{{1,20}}(:\d{{1,9}}){{0,2}})?"
STATES: dict[str, pins.State | None] = {"pin": "pinned", "hide": "hidden", "reset": None}
MOST_GIVEN = 20

routes = Blueprint("briefing", __name__)


class Given(NamedTuple):
    injected: Injected
    chat: Entry | None
    sources: list[Origin]


class Briefing(NamedTuple):
    brief: Brief
    host: str
    branch: str
    hidden: dict[str, str]  # the text for each handle
    given: list[Given]


def read(scope: Scope, host: str | None = None, branch: str | None = None) -> Briefing:
    """By default, for the host of the project's last chat and the branch that is checked out."""
    with suppress(UserError, OSError):  # the Learnings page says what is wrong with the log
        upkeep.refresh(scope)
    memory = Memory(scope, "person")
    last = memory.latest([scope.project.id], limit=1)
    if host is None:
        host = last[0].host if last else ""
    if branch is None:
        branch = scope.branch()
    brief, given = memory.brief(branch=branch, host=host), list(_given(memory))[:MOST_GIVEN]
    return Briefing(brief, host, branch, memory.hidden_lines(), given)


@routes.get("/brief")
def show() -> str:
    scope = parameters.scope_named(request.args.get("project", ""))
    briefing = read(scope, request.args.get("host"), request.args.get("branch"))
    return render_template(
        "brief.html",
        scope=scope,
        briefing=briefing,
        rows=list(_rows(briefing.brief)),
        size=tokens.estimate(briefing.brief.text),
    )


@routes.get("/pitfalls")
def pitfalls() -> str:
    scope = parameters.scope_named(request.args.get("project", ""))
    found = Memory(scope, "person").pitfalls()
    return render_template("pitfalls.html", scope=scope, pitfalls=found)


@routes.post("/brief")
@routes.post("/pitfalls", endpoint="correct_pitfall")
def correct() -> Response:
    handle, change = request.form["handle"], request.form["change"]
    if not (re.fullmatch(HANDLE, handle, re.ASCII) and change in STATES):
        abort(400, "That is not a line of a brief.")
    has_own_state = handle.startswith("learning:") or any(
        ":" in each and each in pins.read().states for each in pins.starts_of(handle)
    )
    # A line without a state of its own is pinned through its whole session.
    holder = handle if has_own_state or change != "reset" else handle.partition(":")[0]
    pins.set_state(holder, STATES[change])
    project, host, branch = map(request.args.get, ("project", "host", "branch"))
    view = ".show" if request.path == "/brief" else ".pitfalls"
    return redirect(url_for(view, project=project, host=host, branch=branch, _anchor=handle), 303)


def _rows(composed: Brief) -> Iterator[tuple[str, Line | None]]:
    """Every row of the text, with the line that it is, unless it is a heading or the marking."""
    waiting = deque(composed.lines)
    for row in composed.text.split("\n") if composed.text else ():
        is_next = bool(waiting) and mark(row) == mark(waiting[0].text)
        yield row, waiting.popleft() if is_next else None


def _given(memory: Memory) -> Iterator[Given]:
    """A chat that is not archived yet is placed by what it was given."""
    injections, projects = recent_injections(memory.keys()), visible_projects(memory.scope)
    known = memory.sources({n for each in injections if each.kind == "recall" for n in each.ids})
    chats = memory.entries({each.session for each in injections})
    for injected in injections:
        chat = chats.get(injected.session)
        sources = [known[identity] for identity in injected.ids if identity in known]
        if chat.project in projects if chat else sources:
            yield Given(injected, chat, sources)
