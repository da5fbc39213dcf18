"""What was erased, by position alone: the ledger holds no erased text and no hash of it."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pipeline.archive import ledger
from pipeline.model.session import Exchange, Session, session_key

PAGE = "erased"


class Span(NamedTuple):
    since: str  # empty: from the beginning
    until: str  # empty: it still lasts
    project: str = ""  # empty: in every project

    def covers(self, time: str, project: str) -> bool:
        is_inside = self.since <= time and (not self.until or time < self.until)
        return is_inside and self.project in ("", project)

    def holds(self, session: Session, position: int) -> bool:
        """Whether this exchange may have been said in it."""
        time = session.exchanges[position].time or session.updated
        # Cursor gives only the minute.
        latest = time.replace(":00.000Z", ":59.999Z") if session.host == "cursor" else time
        return self.covers(time, session.project) or self.covers(latest, session.project)


class Erasures(NamedTuple):
    sessions: frozenset[str] = frozenset()  # keys
    exchanges: frozenset[str] = frozenset()  # handles
    spans: tuple[Span, ...] = ()
    shorter_ends: Mapping[str, str] = {}  # by a span's or a pause's own; see `clock`


def read() -> Erasures:
    entries = ledger.read(PAGE)
    return Erasures(
        frozenset(entries.get("sessions", ())),
        frozenset(entries.get("exchanges", ())),
        tuple(Span(*span) for span in entries.get("spans", ())),
        entries.get("shorter_ends", {}),
    )


def record(erasures: Erasures) -> None:
    with ledger.editing(PAGE) as entries:
        entries["sessions"] = sorted({*entries.get("sessions", ()), *erasures.sessions})
        entries["exchanges"] = sorted({*entries.get("exchanges", ()), *erasures.exchanges})
        entries["spans"] = sorted({*map(tuple, entries.get("spans", ())), *erasures.spans})
        for end, shorter in erasures.shorter_ends.items():
            known = entries.setdefault("shorter_ends", {})
            known[end] = max(known.get(end, ""), shorter)


def is_erased(key: str) -> bool:
    """Whether this whole session was erased, or kept out by its marker."""
    return key in ledger.read(PAGE).get("sessions", ())


def keys_of(session: Session) -> frozenset[str]:
    return frozenset(session_key(session.host, each) for each in (session.id, *session.aliases))


def handles(session: Session, positions: Iterable[int] | None = None) -> frozenset[str]:
    """How the ledger knows these exchanges, or all, in this session and in any fork of it."""
    return frozenset(
        handle
        for position in (range(len(session.exchanges)) if positions is None else positions)
        for handle in _handles(session, position, session.exchanges[position])
    )


def _handles(session: Session, position: int, exchange: Exchange) -> list[str]:
    # Some hosts' ids repeat across sessions; an id at the same moment is a fork's copy.
    if exchange.id and exchange.time:
        return [f"{session.host}:{exchange.id}@{exchange.time}"]
    place = f"@{exchange.time}" if exchange.time else f"#{position}"
    return [f"{key}{place}" for key in keys_of(session)]
