"""Erasing, in two steps. The plan waits here between them, so only what was shown can be erased."""

import secrets
from collections.abc import Mapping
from threading import Lock
from typing import NamedTuple

from flask import Blueprint, abort, render_template, request

from pipeline import erase, tasks
from pipeline.base.errors import UserError
from pipeline.erase import Plan
from pipeline.ingest.job import Job
from pipeline.memory import Memory
from pipeline.model.session import ERASED, Session
from pipeline.privacy.scope import Scope
from pipeline.privacy.targets import Loss, Target
from pipeline.serve.page import markup, parameters
from pipeline.serve.page.parameters import keeps_to_itself
from pipeline.views.palace.view import may_have_drawers

routes = Blueprint("erasing", __name__)
at_work = Lock()  # the tasks run one job at a time
_previewed: dict[str, Plan] = {}  # the last one only: an older one may no longer be true


@routes.get("/erase")
def choose(mistake: str = "") -> str:
    chosen = request.values.get("project", "")
    return render_template(
        "erase.html", scopes=parameters.all_scopes(), chosen=chosen, mistake=mistake
    )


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
    known = parameters.all_scopes()
    return render_template(
        "erase_preview.html",
        plan=plan,
        name=name,
        previews=_previews(plan, known),
        scopes=known,
        form=request.form,
    )


@routes.post("/erase")
def carry_out() -> str:
    with at_work:
        plan = _previewed.pop(request.form.get("plan", ""), None)
        if plan is None:
            abort(409, "That preview is used up or out of date, so nothing was erased just now.")
        keys = erase.carry_out(plan)
        report = tasks.clean_up(Job(mine=may_have_drawers(), background=True), keys)
        markup.markdown.cache_clear()
    left = erase.what_stays(plan.target, plan.losses)
    return render_template("erased.html", plan=plan, report=report, left=left)


def _target(form: Mapping[str, str]) -> Target:
    if "session" in form:
        return Target.of_session(Memory(None, "person").session(form["session"].strip()))
    if "text" in form:
        return Target.of_text(form["text"], whole_words="whole_words" in form)
    since, until = parameters.span(form.get("since", ""), form.get("until", ""))
    project = parameters.scope_named(form["project"]).project.id if form.get("project") else ""
    if not (since or until or project):
        raise UserError("Choose a project, a span of time, or both.")
    return Target.of_time(since, until, project)


SHOWN = 50
CONTEXT = 70  # characters on each side of a text


class Preview(NamedTuple):
    loss: Loss
    updated: str
    wing: str
    title: str | None  # none for a project that keeps to itself, unless it was asked about
    context: str  # one place where the text stands, as it will be


def _previews(plan: Plan, known: Mapping[str, Scope]) -> list[Preview]:
    """The first few, the latest on top."""
    losses = {loss.key: loss for loss in plan.losses[:SHOWN]}
    newer = plan.hosts_have.sessions
    archived = Memory(None, "person").sessions(losses.keys() - newer)
    previews = (
        _preview(session, losses[session.key], plan.target, known.get(session.project))
        for session in (*archived, *(newer[key] for key in losses.keys() & newer))
    )
    return sorted(previews, key=lambda preview: preview.updated, reverse=True)


def _preview(session: Session, loss: Loss, target: Target, scope: Scope | None) -> Preview:
    wing = scope.wing if scope else session.wing
    is_named = session.key in target.sessions or (target.span and target.span.project)
    if scope and keeps_to_itself(scope) and not is_named:
        return Preview(loss, session.updated, wing, None, "")
    after = session.with_texts(target.without_text) if target.text else session
    return Preview(loss, session.updated, wing, loss.heading, _context(session, after))


def _context(before: Session, after: Session) -> str:
    # The title comes first among the texts, and is shown anyway.
    for old, new in list(zip(before.texts(), after.texts(), strict=True))[1:]:
        if old != new:
            start, end = max(new.find(ERASED) - CONTEXT, 0), new.find(ERASED) + CONTEXT
            return f"{'…' if start else ''}{new[start:end]}{'…' if new[end:] else ''}"
    return ""
