"""Ending a pause, or a span of time to erase, so that what was said in it stays out.

The span alone would miss an exchange that has no time, or one from a clock that was ahead. So the
ledger lists those. It lists the latest others too, in case this clock is ahead: see `pauses`.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from pipeline.archive import store
from pipeline.base import times
from pipeline.base.errors import UserError
from pipeline.erase.unimported import written_since
from pipeline.hosts import read_turns
from pipeline.model.session import Session
from pipeline.privacy import erasures, exclusions, pauses
from pipeline.privacy.erasures import Erasures, Span
from pipeline.privacy.scope import scope_of

LISTED = 200  # of a span's latest exchanges; few, since every hook reads that page of the ledger


def bar(span: Span) -> None:
    """Up to now at most: what is said from here on is kept."""
    now = times.now()
    ended = span._replace(until=min(span.until or now, now))
    sessions = chain(store.sessions(), _written_since(span.since))
    erasures.record(_listed(span, ended.until, sessions)._replace(spans=(ended,)))


def end_pause() -> None:
    if pause := pauses.current():
        now = times.now()
        erasures.record(_listed(pause, now, _written_since(pause.since)))
        pauses.resume(now)


def _listed(span: Span, end: str, sessions: Iterator[Session]) -> Erasures:
    time_of = {
        name: ref.exchange.time
        for session in sessions
        for ref in session.refs()
        if span.holds(session, ref.position)
        for name in ref.erasure_names
    }
    inside = sorted(time for time in time_of.values() if "" < time < end)
    shorter_end = inside[-LISTED] if len(inside) > LISTED else ""
    names = (name for name, time in time_of.items() if not "" < time < shorter_end)
    return Erasures(exchanges=frozenset(names), shorter_ends={end: shorter_end})


def _written_since(time: str) -> Iterator[Session]:
    """What hosts have, unscrubbed, and with its project."""
    for path in written_since(time):
        with suppress(UserError, OSError):  # an erase's preview and a reseed say what is wrong
            for read in read_turns(path):
                folder = read.folder or exclusions.folder_of(path)
                yield read._replace(project=scope_of(folder, read.remote).project.id)
