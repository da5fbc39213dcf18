"""What an erase's preview lists. Of a project that keeps to itself, it quotes nothing unasked."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from pipeline.erase import Plan
from pipeline.erase.logs import KeptRows, rows_that_stay
from pipeline.memory import Memory
from pipeline.model.learning import KnownLearning
from pipeline.model.session import Session
from pipeline.privacy.scope import Scope, scope_even_if_broken
from pipeline.privacy.targets import Loss, Target
from pipeline.scrub import scrub
from pipeline.serve.page import parameters

CONTEXT = 70  # characters on each side of a text
MOST_PLACES = 3000  # that are quoted in all; a common word has millions


class LostSession(NamedTuple):
    loss: Loss
    scope: Scope
    updated: str
    is_imported: bool
    is_quoted: bool
    places: list[str]  # where the text stands, as they will be
    unquoted: int  # further places


class LostLearning(NamedTuple):
    learning: KnownLearning | None  # as it will be; none if it is not quoted
    scope: Scope | None


def sessions(plan: Plan) -> list[LostSession]:
    """The latest first."""
    memory, newer = Memory(None, "person"), plan.hosts_have.sessions
    losses = {loss.key: loss for loss in (*plan.losses, *plan.unimported)}
    scopes, imported, room, found = parameters.all_scopes(), memory.keys(), MOST_PLACES, []
    for session in chain(
        memory.sessions(losses.keys() - newer), (newer[key] for key in losses.keys() & newer)
    ):
        scope = scopes.get(session.project) or scope_even_if_broken(session.folder)
        is_quoted = session.key in plan.target.sessions or _may_quote(scope, plan.target)
        places = _places(session, plan.target) if is_quoted and plan.target.text else iter(())
        quoted = list(islice(places, max(room, 1)))
        room -= len(quoted)
        facts = (scope, session.updated, session.key in imported, is_quoted)
        found.append(LostSession(losses[session.key], *facts, quoted, sum(1 for _ in places)))
    return sorted(found, key=lambda each: each.updated, reverse=True)


def learnings(plan: Plan) -> list[LostLearning]:
    scopes, found = parameters.all_scopes(), []
    for record in plan.learnings:
        scope = scopes.get(record.project)
        is_quoted = not scope or bool(plan.target.sessions) or _may_quote(scope, plan.target)
        learning = record.learning.with_texts(plan.target.without_text).with_texts(scrub)
        after = record._replace(learning=learning)
        found.append(LostLearning(after.known if is_quoted else None, scope))
    return found


def logs(plan: Plan) -> list[tuple[KeptRows, bool]]:
    """Each with whether its rows may be quoted."""
    scopes, target = parameters.all_scopes(), plan.target
    return [
        (kept, bool(target.sessions) or _may_quote(scopes[kept.project], target))
        for kept in rows_that_stay(target, plan.losses)
    ]


def _may_quote(scope: Scope, target: Target) -> bool:
    span = target.span or target.activity
    return bool(span and span.project) or not parameters.keeps_to_itself(scope)


def _places(session: Session, target: Target) -> Iterator[str]:
    # The title comes first among the texts, and is shown anyway.
    for text in dict.fromkeys(session.texts()[1:]):
        after, starts = target.cuts_in(text)
        end = 0
        for start in starts:
            if start + CONTEXT // 4 > end:  # or the last quotation has it
                start, end = max(start - CONTEXT, 0), start + CONTEXT
                yield f"{'…' if start else ''}{after[start:end]}{'…' if end < len(after) else ''}"
