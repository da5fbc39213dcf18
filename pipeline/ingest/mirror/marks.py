"""Erasures as they travel: names of sessions and exchanges, and spans of time, without any text.

Marks only ever add up. The exception is a span that was ended by a clock that ran ahead: once it
has been corrected here, the long one is withdrawn everywhere.
"""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import timedelta
from operator import or_, sub
from typing import Any, NamedTuple

from pipeline.archive import ledger
from pipeline.base import times
from pipeline.base.files import short_name
from pipeline.ingest.mirror import naming
from pipeline.ingest.mirror.files import Fields
from pipeline.ingest.mirror.gate import Gate
from pipeline.privacy import activity, erasures, rereading
from pipeline.privacy.erasures import Erasures, Span

PAGE = "mirrored"
PAGES = (erasures.PAGE, erasures.WHOLE_PAGE, activity.PAGE)


class Period(NamedTuple):
    """A span, for which each computer finds its own project."""

    since: str
    until: str
    project: str  # the digests of its names; empty for all projects
    shorter_end: str | None  # see `privacy.pauses`

    def spans(self, gate: Gate) -> list[Span]:
        """Those that it is here. None is of a project that is kept on this computer alone."""
        names, alone = set(self.project.split()), gate.closed.alone
        if not (names or alone):
            return [Span(self.since, self.until)]
        return [
            Span(self.since, self.until, key)
            for key, each in gate.projects.items()
            if key not in alone and (not names or names.intersection(each.digests))
        ]

    def is_for(self, span: Span, gate: Gate) -> bool:
        has_its_times = (self.since, self.until) == (span.since, span.until)
        return has_its_times and (not self.project or span in self.spans(gate))


def outgoing() -> Fields:
    entries, latest = ledger.read(PAGE), ledger.read(rereading.PAGE).get("latest", "")
    pages = {
        page: {
            "sessions": sorted(erased.sessions),
            "exchanges": sorted(erased.exchanges),
            "spans": entries.get(page, {}).get("spans", []),
            "withdrawn": entries.get(page, {}).get("withdrawn", []),
        }
        for page in PAGES
        for erased in [erasures.read(page)]
    }
    return pages | {rereading.PAGE: latest if latest < _tomorrow() else ""}


def checksum() -> str:
    """The same on two computers that know of the same erasures."""
    return short_name(json.dumps(outgoing()).encode())


def take_in(sent: Sequence[Fields], gate: Gate) -> None:
    """Record these marks. Those that are new stay `pending` until the archive has obeyed them."""
    moments = (each[rereading.PAGE] for each in sent if each[rereading.PAGE] < _tomorrow())
    if latest := max(moments, default=""):
        rereading.record_text_erased(latest)
    for page in PAGES:
        ours, theirs = erasures.read(page), [each[page] for each in sent]
        periods = _merged_periods(page, theirs, ours, gate)
        new = _new_spans(periods, ours, gate)
        news = Erasures(
            frozenset(key for each in theirs for key in each["sessions"]) - ours.sessions,
            frozenset(name for each in theirs for name in each["exchanges"]) - ours.exchanges,
            tuple(new),
            {s.until: each.shorter_end for s, each in new.items() if each.shorter_end is not None},
        )
        if any(news):
            _change_pending(page, or_, news)
            erasures.record(news, page)


def spans_not_shared(sent: Sequence[Fields], gate: Gate) -> tuple[list[Span], list[Span]]:
    """Theirs that are new here, and ours that are new to them. Nothing is written."""
    ours = erasures.read()
    theirs = [Period(*each) for marks in sent for each in marks[erasures.PAGE]["spans"]]
    return list(_new_spans(theirs, ours, gate)), _unsent(ours, theirs, gate)


def pending() -> dict[str, Erasures]:
    """By their page of the ledger."""
    entries = ledger.read(PAGE)
    waiting = {page: erasures.decoded(entries.get(page, {}).get("pending", {})) for page in PAGES}
    return {page: marks for page, marks in waiting.items() if any(marks)}


def settle(obeyed: Mapping[str, Erasures]) -> None:
    for page, marks in obeyed.items():
        _change_pending(page, sub, marks)


def _change_pending(page: str, change: Callable[[Any, Any], Any], marks: Erasures) -> None:
    with ledger.editing(PAGE) as entries:
        before = erasures.decoded(entries.setdefault(page, {}).get("pending", {}))
        entries[page]["pending"] = {
            kind: sorted(change(set(getattr(before, kind)), set(getattr(marks, kind))))
            for kind in ("sessions", "exchanges", "spans")
        }


def _merged_periods(page: str, sent: Sequence[Fields], ours: Erasures, gate: Gate) -> list[Period]:
    with ledger.editing(PAGE) as entries:
        kept = entries.setdefault(page, {})
        periods, withdrawn = (
            {Period(*each) for source in (kept, *sent) for each in source.get(part, ())}
            for part in ("spans", "withdrawn")
        )
        periods |= {_period(span, ours, gate) for span in _unsent(ours, periods | withdrawn, gate)}
        corrected = {Span(*each) for each in kept.get("future", ())}.difference(ours.spans)
        withdrawn |= {each for each in periods for span in corrected if each.is_for(span, gate)}
        if outdated := {s for s in ours.spans for each in withdrawn if each.is_for(s, gate)}:
            erasures.withdraw(outdated, page)
        kept["future"] = [s for s in ours.spans if s.until > _tomorrow() and s not in outdated]
        kept["withdrawn"] = sorted(withdrawn, key=str)
        kept["spans"] = sorted(periods - withdrawn, key=str)
        return list(kept["spans"])


def _new_spans(periods: Collection[Period], ours: Erasures, gate: Gate) -> dict[Span, Period]:
    spans = {span: each for each in periods for span in each.spans(gate)}
    known = set(ours.spans)
    return {s: each for s, each in spans.items() if known.isdisjoint((s, s._replace(project="")))}


def _unsent(ours: Erasures, periods: Collection[Period], gate: Gate) -> list[Span]:
    leaving = (span for span in ours.spans if span.project not in gate.closed.alone)
    return [span for span in leaving if not any(each.is_for(span, gate) for each in periods)]


def _period(span: Span, ours: Erasures, gate: Gate) -> Period:
    described = gate.projects.get(span.project)
    names = described.digests if described else naming.digests(filter(None, [span.project]))
    return Period(span.since, span.until, " ".join(names), ours.shorter_ends.get(span.until))


def _tomorrow() -> str:
    """Later than any clock that is about right."""
    return times.normalise((times.parse(times.now()) + timedelta(days=1)).isoformat())
