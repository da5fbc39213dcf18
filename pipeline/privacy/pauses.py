"""The pause switch. The ledger keeps each pause's span, so no later reseed brings its chats in."""

from contextlib import suppress

from pipeline import times
from pipeline.archive import ledger
from pipeline.privacy.erasures import Span

PAGE = "paused"


def spans() -> list[Span]:
    return [Span(_start(*span), span[1]) for span in _recorded()]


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
    from datetime import timedelta

    return times.normalise((times.parse(times.now()) - timedelta(days=1)).isoformat())
