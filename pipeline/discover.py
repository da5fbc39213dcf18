"""Finding transcripts. It runs before every import, so it lists folders and opens no file."""

import os
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from pipeline.errors import UserError
from pipeline.folders import user_path
from pipeline.hosts import HOSTS, read_transcript
from pipeline.hosts.host import Host, Place
from pipeline.settings import Settings

_LIKELY_SUFFIXES = (".jsonl", ".json", ".jsonl.zst")
_TEXT_SUFFIXES = (".txt", ".md")
_NEVER_CHATS = (
    *("*.meta.json", "workspace.json", "custom-title.json", "sessions-index.json"),
    *("._*", "agent-*.jsonl"),
)
_FOLDERS_WITHOUT_CHATS = {
    *("subagents", "tool-results", ".git", "node_modules", "__MACOSX", ".venv", "__pycache__"),
    *("chatEditingSessions", "transferredChatSessions", "chat-session-resources", "debug-logs"),
}
_NEWEST_TRIED = 20


class Discovery(NamedTuple):
    transcripts: list[Path]
    looked_in: list[Path]
    missing: list[Path]  # sources that were named, but are not there or cannot be listed


class _Found(NamedTuple):
    path: str
    real: str  # with links resolved; worked out on the way down, which is far cheaper


def discover(sources: Sequence[Path], settings: Settings) -> Discovery:
    """The transcripts in `sources`; without any, those of every host and the standing sources."""
    places = [] if sources else [place for host in HOSTS.values() for place in host.places()]
    named = [Path(os.path.abspath(source)) for source in sources] or [
        user_path(source, named_in="sources", relative_to=Path.home())
        for source in settings.sources
    ]
    present = [source for source in named if os.access(source, os.R_OK)]
    found = [*_in_places(places), *(file for source in present for file in _in_source(source))]
    return Discovery(
        transcripts=_each_once(found),
        looked_in=list(dict.fromkeys([*(place.folder for place in places), *named])),
        missing=[source for source in named if source not in present],
    )


def find_transcript(host: Host | None, session_id: str, folder: str) -> list[Path]:
    """For a hook that was given no path: the files named after the id, else the folder's newest."""
    hosts = [host] if host else HOSTS.values()
    paths = _each_once(_in_places(place for each in hosts for place in each.places()))
    if named := [path for path in paths if session_id and _is_named(path, session_id)]:
        return named
    newest = sorted(paths, key=_modified, reverse=True)[:_NEWEST_TRIED]
    return next(([path] for path in newest if _ran_in(path, folder)), [])


def _is_named(path: Path, session_id: str) -> bool:
    return session_id in (path.stem, path.parent.name) or path.stem.endswith(f"-{session_id}")


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def _ran_in(path: Path, folder: str) -> bool:
    try:
        session = next(read_transcript(path), None)
    except (UserError, OSError):
        return False
    if not (session and folder and session.folder):
        return session is not None and not folder
    own, wanted = (Path(os.path.realpath(each)) for each in (session.folder, folder))
    return wanted.is_relative_to(own)


def _each_once(found: Iterable[_Found]) -> list[Path]:
    paths: dict[str, str] = {}
    for path, real in found:
        paths.setdefault(real, path)
    return [Path(path) for path in sorted(paths.values(), key=_turn)]


def _turn(path: str) -> int:
    """Fuller copies of a chat are read first: they name the ids of the thinner ones."""
    return 2 if path.endswith(_TEXT_SUFFIXES) else 1 if "GitHub.copilot-chat" in path else 0


def _in_places(places: Iterable[Place]) -> Iterator[_Found]:
    for folder, pattern in places:
        if os.path.isdir(folder):
            yield from _matching(_Found(str(folder), os.path.realpath(folder)), pattern.split("/"))


def _matching(folder: _Found, patterns: list[str]) -> Iterator[_Found]:
    pattern, *below = patterns
    for entry in _entries(folder.path):
        if entry.name.startswith(".") or not fnmatchcase(entry.name, pattern):
            continue
        if below:
            yield from _matching(_child(folder, entry), below)
        elif _is_file(entry) and not _is_never_a_chat(entry.name):
            yield _child(folder, entry)


def _in_source(source: Path) -> Iterator[_Found]:
    start = _Found(str(source), os.path.realpath(source))
    pending, seen = [start], {start.real}
    if not os.path.isdir(source):
        yield pending.pop()
    while pending:
        folder = pending.pop()
        for entry in _entries(folder.path):
            child = _child(folder, entry)
            if _is_file(entry):
                if entry.name.lower().endswith(_LIKELY_SUFFIXES) and not _is_never_a_chat(
                    entry.name
                ):
                    yield child
            elif entry.name not in _FOLDERS_WITHOUT_CHATS and child.real not in seen:
                seen.add(child.real)
                pending.append(child)


def _is_never_a_chat(name: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in _NEVER_CHATS)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError:
        return []


def _is_file(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_file()
    except OSError:  # a link to itself
        return False


def _child(folder: _Found, entry: os.DirEntry[str]) -> _Found:
    real = os.path.realpath(entry) if entry.is_symlink() else folder.real + os.sep + entry.name
    return _Found(entry.path, real)
