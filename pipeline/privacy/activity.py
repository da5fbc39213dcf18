"""Which activity may be stored: none while it is switched off, and none that was erased."""

from collections.abc import Iterable

from pipeline.base import times
from pipeline.model.session import Session
from pipeline.privacy import erasures
from pipeline.privacy.erasures import Erasures, Span
from pipeline.settings import Settings

PAGE = "erased-activity"


def allowed(session: Session, settings: Settings) -> Session:
    return without_erased(session) if settings.activity else session.without_activity()


def without_erased(session: Session) -> Session:
    erased = erasures.read(PAGE)
    if not erased.spans:
        return session
    exchanges = (
        ref.exchange._replace(activity=())
        if ref.erasure_names & erased.exchanges
        or any(span.holds(session, ref.position) for span in erased.spans)
        else ref.exchange
        for ref in session.refs()
    )
    return session._replace(exchanges=tuple(exchanges))


def bar(span: Span, sessions: Iterable[Session]) -> None:
    """Up to now at most. The span alone would miss an exchange with no time, or a future one."""
    now = times.now()
    ended = span._replace(until=min(span.until or now, now))
    missed = (
        ref
        for session in sessions
        for ref in session.refs()
        if span.holds(session, ref.position) and not "" < ref.exchange.time < ended.until
    )
    erasures.record(Erasures(exchanges=erasures.names_of(missed), spans=(ended,)), PAGE)
