"""Saving what a person dictated in a chat, once, where the assistant did not."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from pipeline.archive import ledger
from pipeline.base import times
from pipeline.base.errors import UserError
from pipeline.learnings import deciding, saving, triggers, upkeep
from pipeline.learnings.deciding import Proposal
from pipeline.model.learning import Audience
from pipeline.model.project import UNASSIGNED
from pipeline.model.session import Exchange, Session
from pipeline.privacy.scope import Scope, known_scopes, scope_of

PAGE = "learnings-filed"
_LONGEST_REPLY = timedelta(minutes=10)
_SHORTEST_UNIQUE_ID = 16  # a shorter one is a counter, which other chats have too


class Dictation(NamedTuple):
    time: str
    session: Session
    position: int
    decisions: list[str]

    @property
    def exchange(self) -> Exchange:
        return self.session.exchanges[self.position]


def dictations(session: Session) -> Iterator[Dictation]:
    for position, exchange in enumerate(session.exchanges):
        if {"learned", "sensitive"}.isdisjoint(exchange.marks) and (
            decisions := triggers.dictated_in(exchange.own_words)
        ):
            yield Dictation(exchange.time or session.started, session, position, decisions)


def is_being_answered(dictation: Dictation) -> bool:
    """Whether the assistant may yet call the tool."""
    exchange, session = dictation.exchange, dictation.session
    is_open = not (exchange.closing or "interrupted" in exchange.marks)
    if not (is_open and dictation.time and exchange is session.exchanges[-1]):
        return False
    return abs(times.parse(times.now()) - times.parse(dictation.time)) < _LONGEST_REPLY


def already_filed() -> set[str]:
    return set(ledger.read(PAGE).get("positions", ()))


def positions(dictation: Dictation) -> set[str]:
    """Names for the exchange that hold no text: one for its session, and one for any fork."""
    session, exchange = dictation.session, dictation.exchange
    own = f"{session.key}@{exchange.time or dictation.position}"
    if len(exchange.id) >= _SHORTEST_UNIQUE_ID:
        return {own, f"{session.host}#{exchange.id}"}
    if not exchange.time:
        return {own}
    return {own, f"{session.host}#{exchange.id}@{exchange.time}+{len(exchange.prompt)}"}


def file(dictation: Dictation) -> Iterator[str]:
    """Save the learnings and record that. Yields what the person should know."""
    scope = scope_of_session(dictation.session)
    if scope is None or scope.settings.excluded:
        return
    audience: Audience | None = None if upkeep.is_adopted(scope, dictation.time) else "private"
    proposals = list(_proposals(dictation, scope))
    saved = saving.save(scope, proposals, audience, session=dictation.session.key)
    with ledger.editing(PAGE) as entries:
        entries["positions"] = sorted(positions(dictation).union(entries.get("positions", ())))
    for outcome in saved.outcomes:
        if outcome.is_saved and (old := outcome.match.known) and not outcome.replaced:
            yield (
                f"Learning {outcome.learning.id} of {scope.wing} may overrule {old.id}. "
                f"If it does, run `palace-keeper learnings remove {old.id}` there."
            )


def scope_of_session(session: Session) -> Scope | None:
    if session.project == UNASSIGNED:
        return None
    scope = scope_of(session.folder, session.remote)
    if scope.project.id == session.project:
        return scope
    # The folder now holds something else, whose log this chat must not reach.
    recorded = known_scopes().get(session.project)
    return recorded and recorded._replace(project=recorded.project._replace(root="", main_root=""))


def _proposals(dictation: Dictation, scope: Scope) -> Iterator[Proposal]:
    said = max(dictation.time or times.now(), "1971-01-01")  # Windows has no local time for 1970
    day = times.parse(said).astimezone().date().isoformat()
    known = saving.known(scope)
    later = [other for other in known if other.date[:4].isdigit() and other.date[:10] > day]
    for decision in dictation.decisions:
        try:
            proposal = deciding.proposed("", decision, day=day)
        except UserError:
            continue  # all of it was private
        # An old chat that is imported today does not undo what was decided since.
        threshold = scope.settings.duplicate_threshold
        if not deciding.closest(proposal.learning, later, threshold).verdict.is_sure:
            yield proposal
