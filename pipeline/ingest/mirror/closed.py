"""What neither leaves this computer nor comes in: all that is excluded, or has `mirror: false`."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from glob import glob
from itertools import islice
from pathlib import Path

from pipeline import settings
from pipeline.archive import ledger
from pipeline.archive.projects import FIRST_COMMIT
from pipeline.base.branches import first_commit
from pipeline.base.errors import UserError
from pipeline.base.files import short_name
from pipeline.base.git import find_repository
from pipeline.ingest.mirror import membership, naming
from pipeline.ingest.mirror.naming import Description
from pipeline.model.project import folder_name
from pipeline.privacy import exclusions, guards
from pipeline.privacy.scope import known_scopes, scope_of
from pipeline.scrub import scrub
from pipeline.settings import Settings
from pipeline.settings.patterns import entries_of

MOST_FOLDERS = 2000  # to look in for clones, below each one that the settings name


class Closed:
    """As it is at one moment."""

    def __init__(self) -> None:
        scopes = known_scopes().items()
        self._ids = {key for key, scope in scopes if _is_closed(scope.settings)}
        self.alone = {key for key, scope in scopes if not scope.settings.mirror}
        chosen = settings.load()
        named = (key for key, own in (chosen.projects or {}).items() if own and "mirror" in own)
        self._patterns = [*chosen.excluding(), *named]
        self._folders: dict[str, bool] = {}

    def has_project(self, description: Description, key: str) -> bool:
        """`key` is its id here, if it has one."""
        if key in self._ids or not self._clones.keys().isdisjoint(description.digests):
            return True
        names = (*description.remotes, *map(folder_name, description.remotes), description.wing)
        return not key and _is_closed(settings.load(names=names))

    def has_folder(self, folder: str) -> bool:
        """Where a chat ran: a part of a project, or a folder outside any."""
        if folder not in self._folders:
            try:
                scope = scope_of(folder)
                is_excluded = exclusions.is_excluded(scope, folder, remember=False)
                is_closed = is_excluded or _is_closed(scope.settings)
            except UserError:
                is_closed = True
            self._folders[folder] = is_closed
        return self._folders[folder]

    def checksum(self) -> str:
        """It changes with any answer above."""
        facts = (sorted(self._ids), sorted(self._clones), self._patterns, self._places)
        return short_name(ascii((*facts, settings.load().projects)).encode())

    def remember(self) -> None:
        """So that deleting a clone does not let its project in."""
        membership.note(closed={name: at for name, at in self._clones.items() if scrub(at) == at})

    @cached_property
    def _places(self) -> list[str]:
        return sorted(filter(self.has_folder, {*ledger.read(exclusions.PAGE), *guards.places()}))

    @cached_property
    def _clones(self) -> dict[str, str]:
        """The folder of each, by the digests of its names. No chat need ever have run there."""
        before = ledger.read(membership.PAGE).get("closed", {})
        found = {name: root for name, root in before.items() if self.has_folder(root)}
        named = (entry for pattern in self._patterns for entry in entries_of(pattern))
        tops = {top for entry in named for top in glob(os.path.join(Path.home(), entry))}
        for root in {root for top in (*tops, *self._places) for root in _repositories_in(top)}:
            if (repository := find_repository(Path(root))) and self.has_folder(root):
                names = repository.remotes().own
                if not names and root not in found.values():
                    names = tuple(FIRST_COMMIT + c for c in [first_commit(repository.root)] if c)
                found |= dict.fromkeys(naming.digests(names), root)
        return found


def _is_closed(chosen: Settings) -> bool:
    return chosen.excluded or not chosen.mirror


def _repositories_in(top: str) -> Iterator[str]:
    """The nearest first."""
    folders = [os.path.realpath(top)]
    for folder in islice(folders, MOST_FOLDERS):
        if os.path.exists(os.path.join(folder, ".git")):
            yield folder
            continue
        with suppress(OSError), os.scandir(folder) as entries:
            below = (each for each in entries if each.is_dir(follow_symlinks=False))
            folders += (each.path for each in below if each.name != "node_modules")
