"""Enough of each session that an erase would touch, for the person to know it."""

from collections.abc import Mapping
from typing import NamedTuple

from pipeline.archive import store
from pipeline.privacy.targets import Loss, Target
from pipeline.scope import Scope
from pipeline.serve.page.scopes import keeps_to_itself
from pipeline.session import ERASED, Session
from pipeline.steps.erase import Plan

SHOWN = 50
CONTEXT = 70  # characters on each side of a text


class Preview(NamedTuple):
    loss: Loss
    updated: str
    wing: str
    title: str | None  # none for a project that keeps to itself, unless it was asked about
    context: str  # one place where the text stands, as it will be


def of(plan: Plan, known: Mapping[str, Scope]) -> list[Preview]:
    """The first few, the latest on top."""
    losses = {loss.key: loss for loss in plan.losses[:SHOWN]}
    previews = (
        _preview(session, losses[session.key], plan.target, known.get(session.project))
        for session in store.sessions(losses)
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
