"""Saving what a person dictated in a chat, once, where the assistant did not."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import NamedTuple

from pipeline import notices
from pipeline.archive import ledger
from pipeline.base import times
from pipeline.base.errors import UserError, describe
from pipeline.learnings import deciding, saving, stored, triggers, upkeep
from pipeline.learnings.deciding import Proposal
from pipeline.model.learning import Audience
from pipeline.model.project import UNASSIGNED
from pipeline.model.session import ExchangeRef, Session
from pipeline.notices import Notice
from pipeline.privacy.scope import Scope, known_scopes, scope_of

PAGE = "learnings-filed"
_LONGEST_REPLY = timedelta(minutes=10)


class Dictation(NamedTuple):
    time: str
    session: Session
    ref: ExchangeRef
    decisions: list[str]


def file_all(sessions: Iterable[Session]) -> tuple[list[str], set[str]]:
    """Returns warnings, and the keys of the sessions that have to be read again."""
    warnings: list[str] = []
    unfinished = set()
    before, now = set(ledger.read(PAGE).get("positions", ())), dict[str, str]()
    found = [dictation for session in sessions for dictation in _dictations(session)]
    for dictation in sorted(found, key=lambda dictation: dictation.time):
        key, names = dictation.ref.key, dictation.ref.filing_names
        # A host may give one time to several prompts, so a session does not block itself.
        if names & before or any(now.get(name, key) != key for name in names):
            continue
        if _is_being_answered(dictation):
            unfinished.add(key)
            continue
        try:
            warnings += _file(dictation)
            now |= dict.fromkeys(names, key)
        except (UserError, OSError) as error:
            unfinished.add(key)
            warnings.append(f"A learning from {key} is not saved yet. {describe(error)}")
    return warnings, unfinished


def _dictations(session: Session) -> Iterator[Dictation]:
    for ref in session.refs():
        if {"learned", "sensitive"}.isdisjoint(ref.exchange.marks) and (
            decisions := triggers.dictated_in(ref.exchange.own_words)
        ):
            yield Dictation(ref.exchange.time or session.started, session, ref, decisions)


def _is_being_answered(dictation: Dictation) -> bool:
    """Whether the assistant may yet call the tool."""
    exchange, session = dictation.ref.exchange, dictation.session
    is_open = not (exchange.closing or "interrupted" in exchange.marks)
    if not (is_open and dictation.time and exchange is session.exchanges[-1]):
        return False
    return abs(times.parse(times.now()) - times.parse(dictation.time)) < _LONGEST_REPLY


def _file(dictation: Dictation) -> Iterator[str]:
    """Save the learnings and record that. Yields what the person should know."""
    scope = _scope_of(dictation.session)
    if scope is None or scope.settings.excluded:
        return
    audience: Audience | None = None if upkeep.is_adopted(scope, dictation.time) else "private"
    proposals = list(_proposals(dictation, scope))
    saved = saving.save(scope, proposals, audience, session=dictation.session.key)
    with ledger.editing(PAGE) as entries:
        entries["positions"] = sorted(
            dictation.ref.filing_names.union(entries.get("positions", ()))
        )
    place = f"in {saved.log}" if saved.log else "privately"
    for outcome in saved.outcomes:
        if outcome.is_saved:
            message = (
                f"A learning that you dictated in {scope.wing} is saved {place}. To undo that, run "
                f"`palace-keeper learnings remove {outcome.learning.id}` there."
            )
            notices.post(Notice(message, dictation.session.key))
        if outcome.is_saved and (old := outcome.match.known) and not outcome.replaced:
            yield (
                f"Learning {outcome.learning.id} of {scope.wing} may overrule {old.id}. "
                f"If it does, run `palace-keeper learnings remove {old.id}` there."
            )


def _scope_of(session: Session) -> Scope | None:
    if session.project == UNASSIGNED:
        return None
    scope = scope_of(session.folder, session.remote)
    if session.project in scope.project.ids:
        return scope
    # The folder now holds something else, whose log this chat must not reach.
    recorded = known_scopes().get(session.project)
    return recorded and recorded._replace(project=recorded.project._replace(root="", main_root=""))


def _proposals(dictation: Dictation, scope: Scope) -> Iterator[Proposal]:
    said = max(dictation.time or times.now(), "1971-01-01")  # Windows has no local time for 1970
    day = times.parse(said).astimezone().date().isoformat()
    known = stored.current(scope)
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
