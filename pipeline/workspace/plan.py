"""What an install or an uninstall is going to do, so that it can be shown or carried out."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from difflib import unified_diff
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.base import links
from pipeline.base.errors import UserError, describe
from pipeline.base.files import clear_partial_files, write_users_file
from pipeline.base.jsonc import Malformed
from pipeline.scrub import scrub
from pipeline.workspace import config_files, installs
from pipeline.workspace.config_files import Config, content_of
from pipeline.workspace.installs import Installs


class Change(NamedTuple):
    path: Path
    before: bytes | None
    after: bytes | None
    mode: int | None = None  # without one, a file keeps its own

    @property
    def verb(self) -> str:
        return "Created" if self.before is None else "Removed" if self.after is None else "Changed"


class Plan:
    def __init__(self) -> None:
        self.recorded = installs.read()
        self.places = dict(self.recorded.places)
        self.notices: list[str] = []
        self.problems: list[str] = []  # each is a part of the job that is left undone
        self.kept_folders = {Path.home()}  # those that stay even if they end up empty
        self._undo = dict(self.recorded.undo)
        self._notes = {kind: dict(files) for kind, files in self.recorded.notes.items()}
        self._files: dict[str, Change] = {}  # by real path, since a link can give a file two names

    @property
    def changes(self) -> list[Change]:
        return [change for change in self._files.values() if change.before != change.after]

    def content(self, path: Path) -> bytes | None:
        """What the file will hold, as far as this is planned."""
        planned = self._files.get(os.path.realpath(path))
        return planned.after if planned else content_of(path)

    def put(self, path: Path, content: bytes | None, *, mode: int | None = None) -> None:
        key = os.path.realpath(path)
        before = self._files[key].before if key in self._files else content_of(path)
        if content != before and before is not None and not os.access(path, os.W_OK):
            raise UserError(f"{path} is read-only. Make it writable, then try again.")
        if before is None and path.is_symlink():
            raise UserError(f"{path} is a link to nothing. Remove it, then try again.")
        if before is None and content is not None:
            links.require_folder_for(path)
        earlier_mode = self._files[key].mode if key in self._files else None
        self._files[key] = Change(path, before, content, mode or earlier_mode)

    @contextmanager
    def editing(self, path: Path) -> Iterator[Config]:
        key, content = os.path.realpath(path), self.content(path)
        links.refuse_text_link(path)
        # The record is stale if the user has taken our entries out by hand.
        undo = self._undo.get(key, {}) if self._has_our_entries(path) else {}
        try:
            config = config_files.parse(path, content, undo)
            yield config
        except Malformed as error:
            raise UserError(
                f"{path}: {error}. It is left alone. Correct it, then try again."
            ) from None
        self.put(path, config_files.serialise(config, like=content))
        self._undo[key] = config.undo

    @contextmanager
    def going_on(self) -> Iterator[None]:
        """One file's fault does not stop the others."""
        try:
            yield
        except (UserError, OSError) as error:
            if describe(error) not in self.problems:
                self.problems.append(describe(error))

    def forget(self, path: Path) -> None:
        """Drop the record of a file's layout, unless entries of ours remain in it."""
        if not self._has_our_entries(path):
            self._undo.pop(os.path.realpath(path), None)

    def note(self, path: Path, kind: str, value: Any) -> None:
        """Record what an uninstall must know of a file. None drops the note."""
        self._notes.setdefault(kind, {})[str(path)] = value
        if value is None:
            del self._notes[kind][str(path)]

    def noted(self, kind: str) -> dict[Path, Any]:
        return {Path(path): value for path, value in self._notes.get(kind, {}).items()}

    def diff(self) -> str:
        """Scrubbed: the lines around ours can hold a token, and an assistant may be reading."""
        return scrub("".join(line for change in self.changes for line in _diff_lines(change)))

    def carry_out(self) -> list[Change]:
        """Returns what was changed. Killed at any moment, a repeat finishes the job."""
        empty_folders = self.recorded.empty_folders | self._users_empty_folders()
        goal = Installs(self.places, self._undo, empty_folders, self._notes)
        installs.save(self.recorded.joined(goal))
        done = []
        for change in self._files.values():
            with self.going_on():
                _write(change, keeping=self.kept_folders | set(map(Path, empty_folders)))
                if change.before != change.after:
                    done.append(change)
        if len(done) == len(self.changes):
            installs.save(goal if self.places else Installs({}, {}, frozenset()))
        return done

    def _has_our_entries(self, path: Path) -> bool:
        is_noted = any(str(path) in files for files in self._notes.values())
        is_file = not path.exists() or path.is_file()
        return is_noted or (is_file and config_files.has_our_entries(self.content(path)))

    def _users_empty_folders(self) -> set[str]:
        if self.places == self.recorded.places:
            return set()  # one that is empty now was made by a run of ours that was cut short
        created = (change.path for change in self.changes if change.before is None)
        nearest = {next(folder for folder in path.parents if folder.is_dir()) for path in created}
        return {str(folder) for folder in nearest if not any(folder.iterdir())}


def _write(change: Change, *, keeping: set[Path]) -> None:
    path = change.path
    clear_partial_files(Path(os.path.realpath(path)).parent)
    if change.before != change.after:
        if content_of(path) != change.before:
            raise UserError(f"{path} was changed by another program just now. Try again.")
        if change.after is None and not path.is_symlink():
            path.unlink()
        else:
            write_users_file(path, b"{}\n" if change.after is None else change.after)
    if change.after is None:
        _remove_empty_folders(path.parent, keeping)
    elif change.mode and (change.before != change.after or not os.access(path, os.X_OK)):
        path.chmod(change.mode)


def _remove_empty_folders(folder: Path, keeping: set[Path]) -> None:
    with suppress(OSError):
        for candidate in (folder, *folder.parents):
            if candidate in keeping:
                return
            with suppress(FileNotFoundError):
                candidate.rmdir()


def _diff_lines(change: Change) -> Iterator[str]:
    contents = (change.before, change.after)
    before, after = (config_files.legible(content).splitlines(True) for content in contents)
    old, new = (os.devnull if content is None else str(change.path) for content in contents)
    for line in unified_diff(before, after, old, new, n=2):
        yield line.rstrip("\r\n") + "\n"
