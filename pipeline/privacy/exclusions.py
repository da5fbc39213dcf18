"""Which folders are excluded, also once they are deleted, and which transcripts are theirs."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pipeline import settings
from pipeline.archive import ledger, projects
from pipeline.base.errors import UserError
from pipeline.privacy import guards
from pipeline.privacy.scope import Scope, scope_of, surveyed_scope_of

PAGE = "excluded"


def is_excluded(scope: Scope, folder: str, *, remember: bool) -> bool:
    """A folder that excluded itself stays excluded when it is deleted, with its settings file."""
    root, folder, known = scope.project.root, _real(folder), ledger.read(PAGE)
    if not root:  # known only by its remote: whatever is in that folder is another project
        return scope.settings.excluded
    if scope.settings.excluded:
        place = excluded_place(scope, folder) if remember else ""
        if place not in known and os.path.isdir(place):
            with ledger.editing(PAGE) as entries:
                entries[place] = True
        return True
    if not os.path.isdir(folder):
        places = (each for each in known if not (os.path.isdir(root) and os.path.isdir(each)))
        return any(f"{folder}{os.sep}".startswith(f"{each}{os.sep}") for each in places)
    if remember and known.keys() & {root, folder}:
        with ledger.editing(PAGE) as entries:
            for place in (root, folder):
                entries.pop(place, None)
    return False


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


def keep_up(folder: str | None = None) -> None:
    """Record the remotes and the guards of this folder's checkout, or of all that are known."""
    folders = [folder]
    if folder is None:
        projects.keep_up()
        roots = {each.root for checkouts in projects.known().values() for each in checkouts}
        folders = [*filter(_closes_itself, sorted(roots)), *guards.places(), *ledger.read(PAGE)]
    for each in dict.fromkeys(folders):
        with suppress(UserError):  # broken settings, which that project's conversion will report
            if each and os.path.isdir(each):
                surveyed_scope_of(each, remember=True)


def _closes_itself(folder: str) -> bool:
    with suppress(UserError):
        return any(map(settings.of_folder(folder).get, settings.GUARDS))
    return False


def _real(folder: str) -> str:
    return os.path.realpath(folder) if os.path.isabs(folder) else folder


UNPLACED_PAGE = "unplaced"


def remember(transcript: str, folder: str) -> None:
    """For the hook of an excluded project, which is all that ever runs in it."""
    _remember_storage(transcript, folder)
    surveyed_scope_of(folder, remember=True, ask_git=False)


def _remember_storage(transcript: str, folder: str) -> None:
    """Note where an excluded project keeps transcripts that do not say whose they are.

    On a remote host only a hook's payload links VS Code's workspace storage to a project. Without
    this record, a reseed would file that project's chats as unassigned.
    """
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
