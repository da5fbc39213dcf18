"""Erasures as they travel: names of sessions and exchanges, and spans of time, without any text.

Marks only ever add up. The exception is a span that was ended by a clock that ran ahead: once it
has been corrected here, the long one is withdrawn everywhere.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import timedelta
from operator import or_, sub
from typing import Any, NamedTuple

from pipeline.archive import ledger
from pipeline.base import times
from pipeline.base.files import short_name
from pipeline.ingest.mirror import naming
from pipeline.ingest.mirror.files import Fields
from pipeline.ingest.mirror.naming import Description
from pipeline.privacy import activity, erasures, rereading
from pipeline.privacy.erasures import Erasures, Span

PAGE = "mirrored"
PAGES = (erasures.PAGE, erasures.WHOLE_PAGE, activity.PAGE)
Projects = Mapping[str, Description]  # by their ids here


class Period(NamedTuple):
    """A span, for which each computer finds its own project."""

    since: str
    until: str
    project: str  # the digests of its names; empty for all projects
    shorter_end: str | None  # see `privacy.pauses`

    def spans(self, projects: Projects) -> Iterator[Span]:
        names = set(self.project.split())
        keys = [key for key, each in projects.items() if names.intersection(each.digests)]
        return (Span(self.since, self.until, key) for key in (keys if names else [""]))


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


def take_in(sent: Sequence[Fields], projects: Projects) -> None:
    """Record these marks. Those that are new stay `pending` until the archive has obeyed them."""
    moments = (each[rereading.PAGE] for each in sent if each[rereading.PAGE] < _tomorrow())
    if latest := max(moments, default=""):
        rereading.record_text_erased(latest)
    for page in PAGES:
        ours, theirs = erasures.read(page), [each[page] for each in sent]
        periods = _merged_periods(page, theirs, ours, projects)
        new = {s: each for each in periods for s in each.spans(projects) if s not in ours.spans}
        news = Erasures(
            frozenset(key for each in theirs for key in each["sessions"]) - ours.sessions,
            frozenset(name for each in theirs for name in each["exchanges"]) - ours.exchanges,
            tuple(new),
            {s.until: each.shorter_end for s, each in new.items() if each.shorter_end is not None},
        )
        if any(news):
            _change_pending(page, or_, news)
            erasures.record(news, page)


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


def _merged_periods(
    page: str, sent: Sequence[Fields], ours: Erasures, projects: Projects
) -> list[Period]:
    with ledger.editing(PAGE) as entries:
        kept = entries.setdefault(page, {})
        periods, withdrawn = (
            {Period(*each) for source in (kept, *sent) for each in source.get(part, ())}
            for part in ("spans", "withdrawn")
        )
        placed = {span for each in (*periods, *withdrawn) for span in each.spans(projects)}
        periods |= {_period(span, ours, projects) for span in ours.spans if span not in placed}
        corrected = {Span(*each) for each in kept.get("future", ())}.difference(ours.spans)
        withdrawn |= {each for each in periods if corrected.intersection(each.spans(projects))}
        outdated = {span for each in withdrawn for span in each.spans(projects)}
        if outdated.intersection(ours.spans):
            erasures.withdraw(outdated, page)
        kept["future"] = [s for s in ours.spans if s.until > _tomorrow() and s not in outdated]
        kept["withdrawn"] = sorted(withdrawn, key=str)
        kept["spans"] = sorted(periods - withdrawn, key=str)
        return list(kept["spans"])


def _period(span: Span, ours: Erasures, projects: Projects) -> Period:
    described = projects.get(span.project)
    names = described.digests if described else naming.digests(filter(None, [span.project]))
    return Period(span.since, span.until, " ".join(names), ours.shorter_ends.get(span.until))


def _tomorrow() -> str:
    """Later than any clock that is about right."""
    return times.normalise((times.parse(times.now()) + timedelta(days=1)).isoformat())
