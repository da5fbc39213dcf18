"""Carrying out here what was erased on another computer, once the mirror has brought its marks."""

from collections.abc import Iterator, Mapping

from pipeline import notices
from pipeline.archive import pinned, store
from pipeline.base.errors import UserError
from pipeline.base.locks import LockHeld
from pipeline.erase import damaged
from pipeline.ingest.mirror import marks, membership, status
from pipeline.ingest.mirror.visit import visiting
from pipeline.learnings import stored
from pipeline.model.session import Exchange, Session
from pipeline.privacy import activity, erasures, pauses, reconciling
from pipeline.privacy.admit import admit_obeying
from pipeline.privacy.erasures import Erasures
from pipeline.privacy.targets import Target
from pipeline.views.table import Views, ask_for_purge


def catch_up() -> set[str]:
    """Read the mirror, so that an erase finds all that was sent. The preview told of any fault."""
    if not (folder := membership.folder()):
        return set()
    received = set[str]()
    try:
        with visiting(folder) as visit:
            received = visit.receive()
    except (UserError, OSError) as error:
        if isinstance(error, LockHeld):
            raise
    return received | carry_out()


def what_stays(target: Target) -> list[str]:
    mirror = status.gather()
    behind = [each.summary for each in mirror.computers if not each.caught_up] if mirror else []
    if not behind:
        return []
    unsent = " Chats that they have not yet sent need the same command there, as do learnings."
    return [
        "These computers have not caught up. They, and their parts of the mirror, keep it until "
        f"their next run: {'; '.join(behind)}.{unsent if target.text else ''}"
    ]


def carry_out() -> set[str]:
    """Returns the keys of the sessions that lost something."""
    if not (waiting := marks.pending()):
        return set()
    new = waiting.get(erasures.PAGE, Erasures())
    # A span that ends in the future may have been cut short, or withdrawn.
    starts = {(span.since, span.project) for span in new.spans}
    spans = (span for span in pauses.erased_spans() if (span.since, span.project) in starts)
    new = new._replace(spans=tuple(spans))
    store.wait_for_writers()
    with stored.editing() as records:
        records[:] = [record for record in records if not record.is_erased_by(new)]
    for target in _targets(new, waiting.get(activity.PAGE, Erasures())):
        for path in damaged.damaged_files_with(target):
            path.unlink(missing_ok=True)
    sealed, views = _sealed_exchanges() if new.exchanges else {}, Views()
    changed = {key for key in store.stamps() if _erase_from(key, new, sealed, views)}
    ask_for_purge()
    marks.settle(waiting)
    return changed


def _targets(new: Erasures, of_activity: Erasures) -> Iterator[Target]:
    yield Target(sessions=new.sessions)
    yield from (Target(span=span) for span in new.spans)
    yield from (Target(activity=span) for span in of_activity.spans)


def _sealed_exchanges() -> dict[str, Exchange]:
    """By name. A fork that was never sent keeps an exchange as its parent now has it."""
    refs = (ref for session in store.sessions() for ref in session.refs())
    sealed = (ref for ref in refs if reconciling.is_sealed(ref.exchange) and ref.exchange.id)
    return {name: ref.exchange for ref in sealed for name in ref.erasure_names}


def _erase_from(key: str, new: Erasures, sealed: Mapping[str, Exchange], views: Views) -> bool:
    with store.locked(key):
        for session in store.sessions([key], on_error=lambda message: None):
            remains = admit_obeying(session, new, sealed)
            if remains and remains.session == session:
                break
            notices.forget(key)
            _erase_learnings_from(session, new)
            with views.removing(session, remains.session if remains else None):
                if remains:
                    store.save(remains)
                    pinned.follow(session, remains.session)
                else:
                    store.remove(session)
            return True
    return False


def _erase_learnings_from(session: Session, new: Erasures) -> None:
    """Not for an exchange that is only named: it may come back, sealed."""
    left = reconciling.without_erased(session, new._replace(exchanges=frozenset())).exchanges
    lost = {each.prompt for each in session.exchanges} - {each.prompt for each in left}
    with stored.editing() as records:
        own = (record for record in records if record.session == session.key)
        gone = [record for record in own if not left or record.was_said_in(lost)]
        records[:] = [record for record in records if record not in gone]
