"""Pauses and erased spans of time, when the clock is found to be behind their end.

If it was ahead when one ended, that span would keep out every chat until the clock got there
again. So whoever ends a span also lists its latest exchanges in the ledger, and with them a
shorter end that is then enough. See `steps.spans`.
"""

from collections.abc import Mapping
from datetime import timedelta

from pipeline import times
from pipeline.archive import ledger
from pipeline.privacy import erasures, pauses
from pipeline.privacy.erasures import Span

# What is older stays out, since an import may bring chats that nobody could list.
RECENT = timedelta(days=30)


def barred_spans() -> list[Span]:
    erased = erasures.read()
    spans = (_corrected(span, erased.shorter_ends) for span in (*erased.spans, *pauses.spans()))
    return list(filter(None, spans))


def keep_corrections() -> None:
    """Else a span would be long again once the clock had passed its end."""
    erased = erasures.read()
    for page, spans in ((erasures.PAGE, erased.spans), (pauses.PAGE, pauses.spans())):
        if any(_corrected(span, erased.shorter_ends) != span for span in spans):
            with ledger.editing(page) as entries:
                stored = (Span(*span) for span in entries["spans"])
                corrected = (_corrected(span, erased.shorter_ends) for span in stored)
                fields = 2 if page == pauses.PAGE else 3  # a pause has no project
                entries["spans"] = [span[:fields] for span in corrected if span]


def warning() -> str:
    """Of a span that ends in the future even so. Times cannot tell its chats from later ones."""
    for page, spans in ((erasures.PAGE, erasures.read().spans), (pauses.PAGE, pauses.spans())):
        if (end := max((span.until for span in spans), default="")) > times.now():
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
    end = max(end, times.normalise((times.parse(now) - RECENT).isoformat()))
    return span._replace(until=end) if end > span.since else None
