"""Saving what a person dictated in a chat, once, where the assistant did not."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import permutations
from typing import NamedTuple

from pipeline import notices
from pipeline.archive import ledger
from pipeline.base import times
from pipeline.base.errors import UserError, describe
from pipeline.learnings import deciding, saving, stored, triggers, upkeep
from pipeline.learnings.compare import compare
from pipeline.learnings.deciding import Proposal
from pipeline.model.learning import Audience, KnownLearning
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


class Order(NamedTuple):
    """The saved learnings that are not known to be older than a dictation."""

    later: list[KnownLearning]
    unknown: set[str]  # the ids of those of its day that have no time, such as a teammate's rows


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
    time, threshold = dictation.time or times.now(), scope.settings.duplicate_threshold
    order = _order_at(time, scope)
    proposals = list(_proposals(dictation.decisions, time, order, threshold))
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
            yield _advice(outcome.learning.id, old, order, scope.wing)


def _scope_of(session: Session) -> Scope | None:
    if session.project == UNASSIGNED:
        return None
    scope = scope_of(session.folder, session.remote)
    if session.project in scope.project.ids:
        return scope
    # The folder now holds something else, whose log this chat must not reach.
    recorded = known_scopes().get(session.project)
    return recorded and recorded._replace(project=recorded.project._replace(root="", main_root=""))


def _day_of(time: str) -> str:
    said = max(time, "1971-01-01")  # Windows has no local time for 1970
    return times.parse(said).astimezone().date().isoformat()


def _order_at(time: str, scope: Scope) -> Order:
    day, said, order = _day_of(time), stored.times(), Order([], set())
    for known in stored.current(scope):
        its_day = known.date[:10] if known.date[:4].isdigit() else ""
        its_time = said.get(stored.time_key(known), "")
        if its_time > time or (not its_time and its_day > day):
            order.later.append(known)
        elif not its_time and its_day == day:
            order.unknown.add(known.id)
    return order


def _proposals(
    decisions: list[str], time: str, order: Order, threshold: float
) -> Iterator[Proposal]:
    later = [known.learning for known in order.later if not known.replaced_by]
    for decision in decisions:
        try:
            proposal = deciding.proposed("", decision, day=_day_of(time))
        except UserError:
            continue  # all of it was private
        # A chat that is filed late does not undo what was decided since.
        pairs = (pair for other in later for pair in permutations((proposal.learning, other)))
        if not any(compare(old, new, threshold).is_sure for old, new in pairs):
            yield proposal._replace(time=time, spared=order.unknown)


def _advice(dictated: str, other: KnownLearning, order: Order, wing: str) -> str:
    """On two learnings that may contradict each other."""
    if other.id in order.unknown:
        return (
            f"Learnings {dictated} and {other.id} of {wing} are of one day, and may contradict "
            "each other. `palace-keeper learnings` shows them there."
        )
    older, newer = (dictated, other.id) if other in order.later else (other.id, dictated)
    return (
        f"Learning {newer} of {wing} may overrule {older}. "
        f"If it does, run `palace-keeper learnings remove {older}` there."
    )
