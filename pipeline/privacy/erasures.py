"""What was erased, by position alone: the ledger holds no erased text and no hash of it."""

from collections.abc import Container, Iterable, Mapping
from typing import Any, NamedTuple

from pipeline.archive import ledger, projects
from pipeline.hosts import quirks_of
from pipeline.model.session import ExchangeRef, Session

PAGE = "erased"
# Of the exchanges that it names, those that lost more than a text. Only a mirror needs to know.
WHOLE_PAGE = "erased-whole"


class Span(NamedTuple):
    since: str  # empty: from the beginning
    until: str  # empty: it still lasts
    project: str = ""  # empty: in every project

    def covers(self, time: str, project: str) -> bool:
        is_inside = self.since <= time and (not self.until or time < self.until)
        return is_inside and (not self.project or project in projects.ids_of(self.project))

    def holds(self, session: Session, position: int) -> bool:
        """Whether this exchange may have been said in it."""
        time = session.exchanges[position].time or session.updated
        latest = quirks_of(session.host).latest_time(time)
        return self.covers(time, session.project) or self.covers(latest, session.project)


class Erasures(NamedTuple):
    sessions: frozenset[str] = frozenset()  # keys
    exchanges: frozenset[str] = frozenset()  # see `ExchangeRef.erasure_names`
    spans: tuple[Span, ...] = ()
    shorter_ends: Mapping[str, str] = {}  # by a span's or a pause's own; see `pauses`


def read(page: str = PAGE) -> Erasures:
    entries = ledger.read(page)
    for copy in ledger.read_conflict_copies(page):
        _add(entries, decoded(copy))
    return decoded(entries)


def record(erasures: Erasures, page: str = PAGE) -> None:
    with ledger.editing(page) as entries:
        for each in (erasures, *map(decoded, ledger.read_conflict_copies(page))):
            _add(entries, each)


def record_whole(names: frozenset[str]) -> None:
    if names:
        record(Erasures(exchanges=names), WHOLE_PAGE)


def withdraw(spans: Container[Span], page: str) -> None:
    with ledger.editing(page) as entries:
        entries["spans"] = [span for span in entries.get("spans", ()) if Span(*span) not in spans]


def is_erased(key: str) -> bool:
    """Whether this whole session was erased, or kept out by its marker."""
    versions = (ledger.read(PAGE), *ledger.read_conflict_copies(PAGE))
    return any(key in entries.get("sessions", ()) for entries in versions)


def names_of(refs: Iterable[ExchangeRef]) -> frozenset[str]:
    return frozenset(name for ref in refs for name in ref.erasure_names)


def decoded(entries: dict[str, Any]) -> Erasures:
    return Erasures(
        frozenset(entries.get("sessions", ())),
        frozenset(entries.get("exchanges", ())),
        tuple(Span(*span) for span in entries.get("spans", ())),
        entries.get("shorter_ends", {}),
    )


def _add(entries: dict[str, Any], erasures: Erasures) -> None:
    entries["sessions"] = sorted({*entries.get("sessions", ()), *erasures.sessions})
    entries["exchanges"] = sorted({*entries.get("exchanges", ()), *erasures.exchanges})
    entries["spans"] = sorted({*map(tuple, entries.get("spans", ())), *erasures.spans})
    for end, shorter in erasures.shorter_ends.items():
        known = entries.setdefault("shorter_ends", {})
        known[end] = max(known.get(end, ""), shorter)
