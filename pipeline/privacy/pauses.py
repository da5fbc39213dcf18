"""The pause switch. The ledger keeps each pause's span, so no later reseed brings its chats in."""

from pipeline import times
from pipeline.archive import ledger
from pipeline.privacy.erasures import Span


def spans() -> list[Span]:
    return [Span(*span) for span in ledger.read("paused").get("spans", [])]


def is_paused() -> bool:
    return any(not span.until for span in spans())


def pause() -> None:
    with ledger.editing("paused") as entries:
        if all(end for _, end in entries.setdefault("spans", [])):
            entries["spans"].append([times.now(), ""])


def resume() -> None:
    with ledger.editing("paused") as entries:
        for span in entries.get("spans", []):
            span[1] = span[1] or max(times.now(), span[0])
