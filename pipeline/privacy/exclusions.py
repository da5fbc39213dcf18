"""What of a freshly read session may be stored."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pipeline.archive import ledger
from pipeline.base.errors import UserError
from pipeline.model.session import Session
from pipeline.privacy import erasures, pauses
from pipeline.privacy.markers import keeps_chat_out, without_private
from pipeline.privacy.scope import Scope, scope_of

PAGE = "excluded"


def is_kept_out(session: Session) -> bool:
    """Whether the person typed the marker. One in pasted text does not count."""
    return any(keeps_chat_out(exchange.own_words) for exchange in session.exchanges)


def is_excluded(scope: Scope, folder: str, *, remember: bool) -> bool:
    """A folder that excluded itself stays excluded when it is deleted, with its settings file."""
    root, folder, known = scope.project.root, _real(folder), ledger.read(PAGE)
    if not root:  # known only by its remote: whatever is in that folder is another project
        return scope.settings.excluded
    if not os.path.isdir(folder):
        places = (each for each in known if not (os.path.isdir(root) and os.path.isdir(each)))
        below = (f"{folder}{os.sep}".startswith(f"{each}{os.sep}") for each in places)
        return scope.settings.excluded or any(below)
    if scope.settings.excluded:
        if remember and (place := excluded_place(scope, folder)) not in known:
            with ledger.editing(PAGE) as entries:
                entries[place] = True
    elif remember and known.keys() & {root, folder}:
        with ledger.editing(PAGE) as entries:
            for place in (root, folder):
                entries.pop(place, None)
    return scope.settings.excluded


def excluded_place(scope: Scope, folder: str) -> str:
    """For an excluded chat: its project's root, unless only a part of the project is excluded."""
    root = scope.project.root
    return root if root and scope_of(root).settings.excluded else _real(folder)


def excluded_places() -> Iterator[str]:
    """Of the folders that were found excluded, those that still are."""
    for place in ledger.read(PAGE):
        with suppress(UserError):  # broken settings, which that project's conversion will report
            if is_excluded(scope_of(place), place, remember=False):
                yield place


def admit(session: Session) -> Session:
    """The session without what is private, erased, or was said during a pause."""
    erased = erasures.read()
    if erasures.keys_of(session) & erased.sessions:
        return session._replace(exchanges=())
    spans = pauses.barred_spans()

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


def _real(folder: str) -> str:
    return os.path.realpath(folder) if os.path.isabs(folder) else folder


UNPLACED_PAGE = "unplaced"


def remember_storage(transcript: str, folder: str) -> None:
    storage = _storage_of(transcript)
    if storage and ledger.read(UNPLACED_PAGE).get(storage) != folder:
        with ledger.editing(UNPLACED_PAGE) as folders:
            folders[storage] = folder


def folder_of(transcript: Path) -> str:
    storage = _storage_of(str(transcript))
    return str(ledger.read(UNPLACED_PAGE).get(storage, "")) if storage else ""


def _storage_of(transcript: str) -> str:
    if "workspaceStorage" not in transcript:
        return ""
    return os.path.normcase(os.path.dirname(os.path.realpath(transcript)))
