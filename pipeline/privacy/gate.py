"""What of a freshly read session may be stored."""

import os

from pipeline.archive import ledger
from pipeline.privacy import clock, erasures
from pipeline.privacy.markers import keeps_chat_out, without_private
from pipeline.scope import Scope
from pipeline.session import Session


def is_kept_out(session: Session) -> bool:
    """Whether the person typed the marker. One in pasted text does not count."""
    return any(keeps_chat_out(exchange.own_words) for exchange in session.exchanges)


def is_excluded(scope: Scope, *, remember: bool) -> bool:
    """A project that excluded itself stays excluded when its folder, with that file, is deleted."""
    root = scope.project.root
    if not os.path.isdir(root):
        below = (
            f"{root}{os.sep}".startswith(f"{each}{os.sep}") for each in ledger.read("excluded")
        )
        return scope.settings.excluded or any(below)
    if remember and scope.settings.excluded != (root in ledger.read("excluded")):
        with ledger.editing("excluded") as roots:
            roots.pop(root, None)
            roots |= {root: True} if scope.settings.excluded else {}
    return scope.settings.excluded


def admit(session: Session) -> Session:
    """The session without what is private, erased, or was said during a pause."""
    erased = erasures.read()
    if erasures.keys_of(session) & erased.sessions:
        return session._replace(exchanges=())
    spans = clock.barred_spans()

    def is_barred(position: int) -> bool:
        return any(span.holds(session, position) for span in spans) or bool(
            erased.exchanges and erasures.handles(session, [position]) & erased.exchanges
        )

    kept = tuple(each for n, each in enumerate(session.exchanges) if not is_barred(n))
    admitted = session._replace(exchanges=kept).with_texts(without_private)
    return admitted if admitted == session else without_retellings(admitted)


def clock_warning() -> str:
    """Call this after each run of the tasks: it first mends what it can."""
    clock.keep_corrections()
    return clock.warning()


def without_retellings(session: Session) -> Session:
    """Without the host's title and summaries, which may repeat what was left out."""
    exchanges = (
        exchange._replace(notes=tuple(note for note in exchange.notes if note.kind != "summary"))
        for exchange in session.exchanges
    )
    return session._replace(title="", exchanges=tuple(exchanges))
