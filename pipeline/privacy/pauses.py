"""The spans of time that stay out: pauses, and what was erased by its time.

The ledger keeps each span, so no later reseed brings its chats in. If the clock was ahead when one
ended, it would keep out every chat until the clock got there again. So whoever ends a span also
lists its latest exchanges in the ledger (`erase.spans`), with a shorter end that is then enough.
"""

from collections.abc import Mapping
from contextlib import suppress
from itertools import compress

from pipeline.archive import ledger
from pipeline.base import times
from pipeline.model.session import Exchange, Session
from pipeline.model.turns import ORIGINAL, TIMES
from pipeline.privacy import erasures
from pipeline.privacy.erasures import Span

PAGE = "paused"


def spans() -> list[Span]:
    copied = (span for copy in ledger.read_conflict_copies(PAGE) for span in copy.get("spans", ()))
    ended = (span for span in copied if span[1])  # nothing could end an open one there
    return [Span(_start(*span), span[1]) for span in (*_recorded(), *ended)]


def current() -> Span | None:
    return next((span for span in spans() if not span.until), None)


def is_paused() -> bool:
    """Each hook asks, so this is also where a clock that went back is first seen, and recorded."""
    if (since := _open_since()) and since > times.now():
        with suppress(OSError), ledger.editing(PAGE) as entries:
            entries["spans"] = [[_start(*span), span[1]] for span in entries["spans"]]
    return since is not None


def has_clock_gone_back() -> bool:
    return (_open_since() or "") > times.now()


def pause() -> None:
    with ledger.editing(PAGE) as entries:
        if all(until for _, until in entries.setdefault("spans", [])):
            entries["spans"].append([times.now(), ""])


def resume(now: str) -> None:
    with ledger.editing(PAGE) as entries:
        for span in entries.get("spans", []):
            span[:] = _start(*span), span[1] or now


def _recorded() -> list[list[str]]:
    return list(ledger.read(PAGE).get("spans", ()))


def _open_since() -> str | None:
    """The start of the pause that is on, as it was recorded."""
    return max((since for since, until in _recorded() if not until), default=None)


def _start(since: str, until: str) -> str:
    """If the clock went back during a pause, we cannot tell when. A day ago is on the safe side."""
    if until or since <= times.now():
        return since
    return times.days_before(times.now(), 1)


# What is older stays out, since an import may bring chats that nobody could list.
RECENT_DAYS = 30


def barred_spans() -> list[Span]:
    erased = erasures.read()
    corrected = (_corrected(span, erased.shorter_ends) for span in (*erased.spans, *spans()))
    return list(filter(None, corrected))


def erased_spans() -> list[Span]:
    """Without the pauses, which bar only this computer's chats."""
    erased = erasures.read()
    return list(filter(None, (_corrected(span, erased.shorter_ends) for span in erased.spans)))


def without_replies_in_pauses(turns: Session) -> Session:
    """Without what the assistant said or did during a pause, in reply to an earlier prompt."""
    if not (recorded := spans()):
        return turns
    ends = erasures.read().shorter_ends
    paused = list(filter(None, (_corrected(span, ends) for span in recorded)))
    return turns._replace(exchanges=tuple(_outside(paused, turn) for turn in turns.exchanges))


def _outside(paused: list[Span], turn: Exchange) -> Exchange:
    *narrated, ended = dict(turn.notes).get(TIMES, "").split(" ")
    if not any("" < turn.time < span.since <= ended for span in paused):
        return turn

    def is_kept(time: str) -> bool:
        return not any(span.covers(time, "") for span in paused)

    # What it did is not dated, so all of that stays out.
    return turn._replace(
        narration=tuple(compress(turn.narration, map(is_kept, narrated))),
        closing=turn.closing if is_kept(ended) else "",
        files=(),
        notes=tuple(note for note in turn.notes if note.kind in ("typed", "choice", ORIGINAL)),
        activity=(),
    )


def keep_corrections() -> None:
    """Else a span would be long again once the clock had passed its end."""
    erased = erasures.read()
    for page, recorded in ((erasures.PAGE, erased.spans), (PAGE, spans())):
        if any(_corrected(span, erased.shorter_ends) != span for span in recorded):
            with ledger.editing(page) as entries:
                stored = (Span(*span) for span in entries.get("spans", ()))
                corrected = (_corrected(span, erased.shorter_ends) for span in stored)
                fields = 2 if page == PAGE else 3  # a pause has no project
                entries["spans"] = [span[:fields] for span in corrected if span]


def clock_warning() -> str:
    """Of a span that ends in the future even so. Times cannot tell its chats from later ones."""
    for page, recorded in ((erasures.PAGE, erasures.read().spans), (PAGE, spans())):
        if (end := max((span.until for span in recorded), default="")) > times.now():
            return (
                f"The clock is behind {end}, up to which chats were {page}, so new ones may be "
                f"left out. Correct the clock, or else that time in {ledger.path_of(page)}. Then "
                "run `palace-keeper reseed --rebuild`."
            )
    return ""


def _corrected(span: Span, shorter_ends: Mapping[str, str]) -> Span | None:
    """Nothing, if the ledger lists all that was said in it."""
    now = times.now()
    if span.until <= now or (end := shorter_ends.get(span.until)) is None:
        return span
    if end > now:
        return span
    end = max(end, times.days_before(now, RECENT_DAYS))
    return span._replace(until=end) if end > span.since else None
