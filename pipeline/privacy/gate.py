"""What of a freshly read session may be stored."""

import os
from collections.abc import Iterator
from contextlib import suppress

from pipeline.archive import ledger
from pipeline.errors import UserError
from pipeline.privacy import clock, erasures
from pipeline.privacy.markers import keeps_chat_out, without_private
from pipeline.scope import Scope, scope_of
from pipeline.session import Session

PAGE = "excluded"


def is_kept_out(session: Session) -> bool:
    """Whether the person typed the marker. One in pasted text does not count."""
    return any(keeps_chat_out(exchange.own_words) for exchange in session.exchanges)


def is_excluded(scope: Scope, *, remember: bool) -> bool:
    """A project that excluded itself stays excluded when its folder, with that file, is deleted."""
    root = scope.project.root
    if not os.path.isdir(root):
        below = (f"{root}{os.sep}".startswith(f"{each}{os.sep}") for each in ledger.read(PAGE))
        return scope.settings.excluded or any(below)
    if remember and scope.settings.excluded != (root in ledger.read(PAGE)):
        with ledger.editing(PAGE) as roots:
            roots.pop(root, None)
            roots |= {root: True} if scope.settings.excluded else {}
    return scope.settings.excluded


def excluded_roots() -> Iterator[str]:
    """Of the projects that were found excluded, those that still are."""
    for root in ledger.read(PAGE):
        with suppress(UserError):  # broken settings, which that project's conversion will report
            if is_excluded(scope_of(root), remember=False):
                yield root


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


def without_retellings(session: Session) -> Session:
    """Without the host's title and summaries, which may repeat what was left out."""
    exchanges = (
        exchange._replace(notes=tuple(note for note in exchange.notes if note.kind != "summary"))
        for exchange in session.exchanges
    )
    return session._replace(title="", exchanges=tuple(exchanges))
