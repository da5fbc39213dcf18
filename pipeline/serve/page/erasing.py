"""Erasing, in two steps. The plan waits here between them, so only what was shown can be erased."""

import secrets
from collections.abc import Mapping
from threading import Lock

from flask import Blueprint, abort, render_template, request

from pipeline import erase, tasks
from pipeline.base.errors import UserError
from pipeline.erase import Plan
from pipeline.ingest.job import Job
from pipeline.memory import Memory
from pipeline.privacy.targets import Target
from pipeline.serve.page import losses, markup, parameters
from pipeline.views.palace.view import may_have_drawers

routes = Blueprint("erasing", __name__)
at_work = Lock()  # the tasks run one job at a time
_previewed: dict[str, Plan] = {}  # the last one only: an older one may no longer be true


@routes.get("/erase")
def choose(mistake: str = "") -> str:
    chosen = request.values.get("project", "")
    return render_template("erase.html", chosen=chosen, mistake=mistake)


@routes.post("/erase/preview")
def preview() -> str | tuple[str, int]:
    """A POST, so that a text to erase is in no address, and so in no browser's history."""
    try:
        target = _target(request.form)
    except UserError as mistake:
        return choose(str(mistake)), 400
    with at_work:
        plan, name = erase.plan(target), secrets.token_urlsafe(12)
        _previewed.clear()
        _previewed[name] = plan
    return render_template(
        "erase_preview.html",
        plan=plan,
        name=name,
        sessions=losses.sessions(plan),
        learnings=losses.learnings(plan),
        logs=losses.logs(plan),
        left=erase.what_stays(plan.target, plan.losses),
        form=request.form,
    )


@routes.post("/erase")
def carry_out() -> str:
    with at_work:
        plan = _previewed.pop(request.form.get("plan", ""), None)
        if plan is None:
            abort(409, "That preview is used up or out of date, so nothing was erased just now.")
        logs = losses.logs(plan)  # while the chats are there to tell which rows came of them
        keys = erase.carry_out(plan)
        report = tasks.clean_up(Job(mine=may_have_drawers(), background=True), keys)
        markup.markdown.cache_clear()
    left = erase.what_stays(plan.target, plan.losses)
    return render_template("erased.html", plan=plan, report=report, left=left, logs=logs)


def _target(form: Mapping[str, str]) -> Target:
    if "session" in form:
        return Target.of_session(Memory(None, "person").session(form["session"].strip()))
    if "text" in form:
        return Target.of_text(form["text"], whole_words="whole_words" in form)
    since, until = parameters.span(form.get("since", ""), form.get("until", ""))
    project = parameters.scope_named(form["project"]).project.id if form.get("project") else ""
    target = Target.of_time(since, until, project)
    if "activity" in form:
        return Target(activity=target.span)
    if not (since or until or project):
        raise UserError("Choose a project, a span of time, or both.")
    return target
