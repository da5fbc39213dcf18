"""Finding transcripts. It runs before every import, so it lists folders and opens few files."""

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import translate
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from pipeline.base import folders
from pipeline.base.errors import UserError
from pipeline.hosts import DATABASE_HOSTS, HOSTS, read_transcript, readers, web
from pipeline.hosts.host import Host, Place
from pipeline.hosts.reading import databases
from pipeline.hosts.reading.opening import head_of, stem_of
from pipeline.settings import Settings

_LIKELY = (".jsonl", ".json", ".jsonl.zst")
_POSSIBLE = (".txt", ".md", ".vscdb", ".db")  # most of these are no chats, so their start is read
_NEVER_A_CHAT = (
    r"\._.*|.*\.(?:meta\.json|tmp|bak|lock)|agent-a?[0-9a-f]{6,}\.jsonl"
    r"|(?:workspace|custom-title|sessions-index|vscode\.metadata|computer|ledger)\.json"
)
_FOLDERS_WITHOUT_CHATS = {
    *(".git", ".venv", "node_modules", "__MACOSX", "__pycache__"),
    *("subagents", "tool-results", "rewind-snapshots", "debug-logs", "chat-session-resources"),
    *("chatEditingSessions", "transferredChatSessions"),
}
# Beside these, VS Code's storage has each extension's own files.
_STORES = {"chatSessions", "GitHub.copilot-chat", "emptyWindowChatSessions"}
_NEWEST_TRIED = 20
_JUST_WRITTEN_SECONDS = 120


class Discovery(NamedTuple):
    files: list[str]  # as text, which is far cheaper for each of thousands
    looked_in: list[Path]
    missing: list[Path]  # sources that are not there, and folders that may not be listed
    stamps: Mapping[str, str] = {}  # of the chats in databases, which came with the listing

    @property
    def transcripts(self) -> list[Path]:
        return list(map(Path, self.files))


def discover(sources: Sequence[Path], settings: Settings) -> Discovery:
    """The transcripts in `sources`; without any, those of every host and the standing sources."""
    places = [] if sources else [place for host in HOSTS.values() for place in host.places()]
    named = [Path(os.path.abspath(source)) for source in sources] or [
        folders.user_path(source, named_in="sources", relative_to=Path.home())
        for source in settings.sources
    ]
    search = _Search()
    for place in places:
        search.look_in(place)
    for source in named:
        search.look_below(source)
    looked_in = dict.fromkeys([*(place.folder for place in places), *named])
    missing = list(map(Path, search.missing))
    return Discovery(search.files(), list(looked_in), missing, search.stamps)


def find_transcript(host: Host | None, session_id: str, folder: str) -> list[Path]:
    """For a hook that was given no path: the files named after the id, else the folder's newest."""
    search = _Search()
    for each in [host] if host else HOSTS.values():
        for place in each.places():
            search.look_in(place)
    paths = [path for path in map(Path, search.files(session_id)) if path.suffix != ".vscdb"]
    named = [path for path in paths if session_id and _is_named(path, session_id)]
    return named or _newest_of(folder, paths)


def _is_named(path: Path, session_id: str) -> bool:
    endings = (f"-{session_id}", f"-{session_id[:8]}")  # as Codex and Gemini name them
    stem = stem_of(path)
    return session_id in (stem, path.parent.name) or stem.endswith(endings)


def _newest_of(folder: str, paths: list[Path]) -> list[Path]:
    """A chat that names no folder is taken for this one's only if it was written just now."""
    unplaced = []
    for path in sorted(paths, key=_age)[:_NEWEST_TRIED]:
        with suppress(UserError, OSError, StopIteration):
            own = next(read_transcript(path)).folder
            if own and folder and _is_one_checkout(own, folder):
                return [path]
            if not folder or (not own and _age(path) < _JUST_WRITTEN_SECONDS):
                unplaced.append(path)
    return unplaced[:1]


def _is_one_checkout(first: str, second: str) -> bool:
    from pipeline.base.git import find_repository

    real = [Path(os.path.realpath(folder)) for folder in (first, second)]
    roots = {found.root if (found := find_repository(each)) else each for each in real}
    return len(roots) == 1


def _age(path: Path) -> float:
    with suppress(OSError):
        return time.time() - path.stat().st_mtime
    return float("inf")


class _Search:
    """Real paths are worked out on the way down, which is far cheaper than for each file."""

    def __init__(self) -> None:
        self.missing: dict[str, None] = {}
        self.stamps: dict[str, str] = {}
        self._found: dict[str, str] = {}  # real path -> the path by which it was first found
        self._is_never_a_chat = re.compile(_NEVER_A_CHAT).fullmatch

    def files(self, chat_id: str = "") -> list[str]:
        """Fuller copies of a chat come first: they name the ids of the thinner ones.

        In a database's place come its chats, or only the one with this id.
        """

        def turn(path: str) -> tuple[bool, bool]:
            return path.endswith((".txt", ".md")), "GitHub.copilot-chat" in path

        found: list[str] = []
        for file in sorted(self._found.values(), key=turn):
            chats = databases.list_chats(file, chat_id)
            found += [file] if chats is None else chats
            self.stamps |= chats or {}
        return found

    def look_in(self, place: Place) -> None:
        if not os.path.isdir(place.folder):
            return
        level = [(str(place.folder), os.path.realpath(place.folder))]
        for pattern in place.pattern.split("/"):
            level = [child for folder in level for child in self._matching(pattern, *folder)]
        for path, real in level:
            if not self._is_never_a_chat(path.rpartition(os.sep)[2]):
                self._found.setdefault(real, path)

    def _matching(self, pattern: str, folder: str, real: str) -> Iterable[tuple[str, str]]:
        if "*" not in pattern:  # looking for one name is cheaper than listing
            path = folder + os.sep + pattern
            if not os.path.exists(path):
                return ()
            return [
                (path, os.path.realpath(path) if os.path.islink(path) else real + os.sep + pattern)
            ]
        matches = _matcher(pattern)
        return [
            (entry.path, _real_path(entry, real))
            for entry in self._entries(folder)
            if entry.name[0] != "." and matches(entry.name)
        ]

    def look_below(self, source: Path) -> None:
        real = os.path.realpath(source)
        if not (os.path.exists(source) or databases.database_of(source)):
            self.missing[str(source)] = None
        elif not os.path.isdir(source):
            self._found.setdefault(real, str(source))
        else:
            for entry, real_file in self._walk(str(source), real):
                name = entry.name.lower()
                is_chat = name.endswith(_LIKELY) or (name.endswith(_POSSIBLE) and _is_known(entry))
                if is_chat and not self._is_never_a_chat(entry.name):
                    self._found.setdefault(real_file, entry.path)

    def _walk(self, top: str, real_top: str) -> Iterator[tuple[os.DirEntry[str], str]]:
        # Our own segments are `> prompt` files, and must not come back as new chats.
        pending, seen = [(top, real_top)], {real_top, os.path.realpath(folders.home())}
        for folder, real in pending:
            entries = self._entries(folder)
            entries = _databases_among(folder, entries) or _export_among(entries) or entries
            wanted = _folders_to_enter(folder, {entry.name for entry in entries})
            for entry in entries:
                child = _real_path(entry, real)
                if not (os.path.isdir(child) if entry.is_symlink() else entry.is_dir()):
                    yield entry, child
                elif entry.name in wanted and child not in seen:
                    seen.add(child)
                    pending.append((entry.path, child))

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                return sorted(entries, key=attrgetter("name"))
        except PermissionError:
            self.missing[folder] = None
        except OSError:
            pass  # a file, or a folder that its host has just deleted
        return []


def _databases_among(folder: str, entries: list[os.DirEntry[str]]) -> list[os.DirEntry[str]]:
    """In the folder of a host that has a database, the rest are its logins, logs and snapshots."""
    if os.path.basename(folder) not in (host.NAME for host in DATABASE_HOSTS):
        return []
    return [entry for entry in entries if databases.list_chats(entry.path) is not None]


def _export_among(entries: list[os.DirEntry[str]]) -> list[os.DirEntry[str]]:
    """The chats of a web assistant's unpacked export, which also has the account and files."""
    is_export = any(entry.name in ("user.json", "users.json") for entry in entries)
    return [each for each in entries if is_export and re.fullmatch(web.CONVERSATIONS, each.name)]


def _folders_to_enter(folder: str, names: set[str]) -> set[str]:
    if "archive" in names and os.path.isdir(os.path.join(folder, "archive", "ledger")):
        return {"archive"}  # another machine's data folder
    if {"ledger", "sessions"} <= names:
        return {"sessions"}
    if {"computer.json", "ledger.json"} <= names:  # a mirror's, which only `mirror` can read
        return set()
    if {"events.jsonl", "workspace.yaml"} <= names:  # the rest is the assistant's own files
        return set()
    return names & _STORES if "state.vscdb" in names else names - _FOLDERS_WITHOUT_CHATS


@cache
def _matcher(pattern: str) -> Callable[[str], object]:
    return re.compile(translate(pattern)).match


def _real_path(entry: os.DirEntry[str], real_folder: str) -> str:
    return os.path.realpath(entry) if entry.is_symlink() else real_folder + os.sep + entry.name


def _is_known(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError, UserError):
        head = head_of(Path(entry)) if entry.is_file() else b""
        is_known = any(reader.recognises(head) for reader in readers())
        return is_known or databases.list_chats(entry.path) is not None
    return True  # so that it is named, with the reason
