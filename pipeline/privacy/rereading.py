"""What a new reading of an old chat may add to the archive, and what it takes out.

An erased text is known only by where it stood. So what a mended reader newly finds, in a chat
from before the erase, could hold it again. That waits for `reseed --reread`.
"""

from collections.abc import Set
from functools import cache

from pipeline.archive import ledger, store
from pipeline.archive.correct import Corrected, Limits, correct
from pipeline.base import times
from pipeline.model.session import PRIVATE, Note, Session
from pipeline.model.turns import ORIGINAL, disowned, originals_of
from pipeline.privacy import erasures, pauses
from pipeline.privacy.targets import without_retellings

PAGE = "erased-text"


def record_text_erased(time: str = "") -> None:
    with ledger.editing(PAGE) as entries:
        entries["latest"] = max(entries.get("latest", ""), time or times.now())


def last_text_erasure(*, dry_run: bool = False) -> str:
    """When a text was last erased, if ever."""
    if entries := ledger.read(PAGE):
        return str(entries["latest"])
    if not erasures.read().exchanges:
        return ""
    # Earlier releases kept no time, only a mark on each exchange that they took a text from.
    sessions = store.sessions(on_error=lambda message: None)
    was_erased = any("erased" in each.marks for session in sessions for each in session.exchanges)
    latest = times.now() if was_erased else ""
    if dry_run:
        return latest
    with ledger.editing(PAGE) as entries:
        return str(entries.setdefault("latest", latest))


def corrected(
    turns: Session, archived: Session | None, *, excluded: Set[int], reread: bool, dry_run: bool
) -> Corrected:
    """The archived copy without an earlier reader's mistakes, and the exchanges that may be read.

    Those that were erased, said during a pause, or are at an `excluded` position, may not.
    """
    ledgers, spans = erasures.read(), pauses.barred_spans()
    if ledgers.sessions.intersection(turns.keys):
        return Corrected(archived, turns._replace(exchanges=()))
    refs = turns.refs() if ledgers.exchanges else ()
    erased = {ref.position for ref in refs if ref.erasure_names & ledgers.exchanges}
    paused = {n for span in spans for n in range(len(turns.exchanges)) if span.holds(turns, n)}
    latest = cache(lambda: "" if reread else last_text_erasure(dry_run=dry_run))
    limits = Limits(
        {*erased, *paused, *excluded}, erased, lambda time: bool(latest()) and time <= latest()
    )
    unpaused = pauses.without_replies_in_pauses(turns)
    result = correct(archived, _without_copies(unpaused), limits)
    if limits.barred or unpaused != turns or (archived and _hides_more(archived, result.read)):
        return result._replace(read=without_retellings(result.read))
    return result


def _hides_more(archived: Session, read: Session) -> bool:
    """Whether the archive hides a text as private that this reading may show."""
    hidden = sum(text.count(PRIVATE) for text in archived.texts())
    return bool(hidden) and hidden > sum(text.count(PRIVATE) for text in read.texts())


def _without_copies(turns: Session) -> Session:
    """Disown the turns that a host imported from a chat which we know, or which was erased."""
    known = (key for key in originals_of(turns) if store.stamps([key]) or erasures.is_erased(key))
    if not (notes := {Note(ORIGINAL, key) for key in known}):
        return turns
    exchanges = (
        turn if notes.isdisjoint(turn.notes) else disowned(turn) for turn in turns.exchanges
    )
    return turns._replace(exchanges=tuple(exchanges))
