"""What was erased, by position alone: the ledger holds no erased text and no hash of it."""

from collections.abc import Iterable
from typing import NamedTuple

from pipeline.archive import ledger
from pipeline.session import Exchange, Session, session_key


class Span(NamedTuple):
    since: str  # empty: from the beginning
    until: str  # empty: it still lasts
    project: str = ""  # empty: in every project

    def covers(self, time: str, project: str) -> bool:
        is_inside = self.since <= time and (not self.until or time < self.until)
        return is_inside and self.project in ("", project)


class Erasures(NamedTuple):
    sessions: frozenset[str] = frozenset()  # keys
    exchanges: frozenset[str] = frozenset()  # handles
    spans: tuple[Span, ...] = ()


def read() -> Erasures:
    entries = ledger.read("erased")
    return Erasures(
        frozenset(entries.get("sessions", ())),
        frozenset(entries.get("exchanges", ())),
        tuple(Span(*span) for span in entries.get("spans", ())),
    )


def record(erasures: Erasures) -> None:
    with ledger.editing("erased") as entries:
        entries["sessions"] = sorted({*entries.get("sessions", ()), *erasures.sessions})
        entries["exchanges"] = sorted({*entries.get("exchanges", ()), *erasures.exchanges})
        entries["spans"] = sorted({*map(tuple, entries.get("spans", ())), *erasures.spans})


def is_erased(key: str) -> bool:
    """Whether this whole session was erased, or kept out by its marker."""
    return key in ledger.read("erased").get("sessions", ())


def keys_of(session: Session) -> frozenset[str]:
    return frozenset(session_key(session.host, each) for each in (session.id, *session.aliases))


def handles(session: Session, positions: Iterable[int]) -> frozenset[str]:
    """How the ledger knows these exchanges, in this session and in any fork of it."""
    return frozenset(
        handle
        for position in positions
        for handle in _handles(session, position, session.exchanges[position])
    )


def _handles(session: Session, position: int, exchange: Exchange) -> list[str]:
    # Some hosts' ids repeat across sessions; an id at the same moment is a fork's copy.
    if exchange.id and exchange.time:
        return [f"{session.host}:{exchange.id}@{exchange.time}"]
    place = f"@{exchange.time}" if exchange.time else f"#{position}"
    return [f"{key}{place}" for key in keys_of(session)]
