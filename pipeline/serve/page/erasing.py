"""Erasing, in two steps. The plan waits here between them, so only what was shown can be erased."""

import secrets
from collections.abc import Mapping
from threading import Lock

from flask import Blueprint, abort, render_template, request

from pipeline import tasks
from pipeline.archive import store
from pipeline.errors import UserError
from pipeline.privacy.targets import Target
from pipeline.serve.page import asked, markup, previews, scopes
from pipeline.steps import erase, traces, unerased
from pipeline.steps.erase import Plan
from pipeline.steps.job import Job

views = Blueprint("erasing", __name__)
at_work = Lock()  # the tasks run one job at a time
_previewed: dict[str, Plan] = {}  # the last one only: an older one may no longer be true


@views.get("/erase")
def choose(mistake: str = "") -> str:
    chosen = request.values.get("project", "")
    return render_template("erase.html", scopes=scopes.everything(), chosen=chosen, mistake=mistake)


@views.post("/erase/preview")
def preview() -> str | tuple[str, int]:
    """A POST, so that a text to erase is in no address, and so in no browser's history."""
    try:
        target = _target(request.form)
    except UserError as mistake:
        return choose(str(mistake)), 400
    with at_work:
        if target.text:
            # The ledger knows a text only by its places, so the archive must hold all of them.
            tasks.run(Job(mine=False, background=True))
        plan, name = erase.plan(target), secrets.token_urlsafe(12)
        _previewed.clear()
        _previewed[name] = plan
    known = scopes.everything()
    return render_template(
        "erase_preview.html",
        plan=plan,
        name=name,
        previews=previews.of(plan, known),
        scopes=known,
        form=request.form,
    )


@views.post("/erase")
def carry_out() -> str:
    with at_work:
        plan = _previewed.pop(request.form.get("plan", ""), None)
        if plan is None:
            abort(409, "That preview is used up or out of date, so nothing was erased just now.")
        keys = erase.carry_out(plan)
        report = tasks.clean_up(Job(mine=traces.may_be_in_a_palace(), background=True), keys)
        markup.markdown.cache_clear()
    left = unerased.after(plan.target, plan.losses)
    return render_template("erased.html", plan=plan, report=report, left=left)


def _target(form: Mapping[str, str]) -> Target:
    if "session" in form:
        return Target.of_session(store.find(form["session"].strip()))
    if "text" in form:
        return Target.of_text(form["text"])
    since, until = asked.span(form.get("since", ""), form.get("until", ""))
    project = scopes.named(form["project"]).project.id if form.get("project") else ""
    if not (since or until or project):
        raise UserError("Choose a project, a span of time, or both.")
    return Target.of_time(since, until, project)
