"""The archive's files: one for each session, replaced atomically."""

import json
import os
import re
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from pipeline import health
from pipeline.archive import document
from pipeline.archive.admitted import Admitted
from pipeline.archive.migrations import NewerFormat
from pipeline.base import folders
from pipeline.base.errors import UserError, describe
from pipeline.base.files import delete, make_private_folder, read_private, stamp, write_private
from pipeline.base.locks import lock
from pipeline.base.text import decode
from pipeline.model.session import Session, session_key

LOCKS = 64  # which all sessions share
_UUID = r"[0-9a-f]{8}-[0-9a-f-]{27}"


class TooNew(UserError):
    """A session's file is of a newer format."""


class Damaged(UserError):
    """A session's file is not the document that we wrote."""


class Growth(NamedTuple):
    """What a save did to a session's file."""

    before: str  # its stamp
    after: str
    unchanged: int  # how many of its first exchanges are as they were, and mean what they did


class _Latest:
    """The last document that was read or written. A capture needs its one session many times."""

    def __init__(self) -> None:
        self.growth: Growth | None = None
        self._known: tuple[bytes, Session] | None = None

    def decoded(self, content: bytes) -> Session:
        if not (known := self._known) or known[0] != content:
            self._known = known = content, document.decode(content)
        return known[1]

    def encoded(self, session: Session) -> tuple[bytes, int]:
        """With the number of exchanges that did not have to be encoded again."""
        content, earlier = self._known or (b"", None)
        unchanged = earlier.unchanged_in(session) if earlier else 0
        lines = document.lines_in(content, earlier)[:unchanged] if earlier and unchanged else []
        self._known = known = document.encode(session, lines), session
        return known[0], unchanged


_latest = _Latest()


def path_of(key: str) -> Path:
    return Path(file_of(key))


def file_of(key: str) -> str:
    """The same as text, which is far cheaper to make for each of thousands of sessions."""
    return files_of([key])[0]


def files_of(keys: Iterable[str]) -> list[str]:
    folder = os.path.join(folders.home(), "archive", "sessions", "")
    return [f"{folder}{key.replace('/', os.sep)}.json" for key in keys]


def stamps(keys: Iterable[str] | None = None) -> dict[str, str]:
    """For these sessions, or all, a value that changes with the file. Missing ones are left out."""
    if keys is not None:
        return {key: mark for key in keys if (mark := stamp(file_of(key)))}
    return {key: mark for key, entry in _files() if key and (mark := stamp(entry))}


def keys() -> set[str]:
    return {key for key, _ in _files() if key}


def conflict_copies() -> list[Path]:
    """The other versions of sessions' files that a file-sync tool has put beside them."""
    return [Path(entry) for key, entry in _files() if not key]


def load(key: str) -> Session | None:
    path = path_of(key)
    try:
        return _latest.decoded(read_private(path))
    except FileNotFoundError:
        return None
    except NewerFormat:
        raise TooNew(f"{path} was written by a newer palace-keeper. Upgrade this one.") from None
    except ValueError:
        raise Damaged(
            f"{path} is damaged. `palace-keeper reseed` sets it aside in {folders.damaged()}, "
            "and makes it again if its transcript remains."
        ) from None


def sessions(
    keys: Iterable[str] | None = None, *, on_error: Callable[[str], None] | None = None
) -> Iterator[Session]:
    """These sessions, or all, one at a time.

    One that cannot be read is told to `on_error` and left as it is, or else left for `status`.
    """
    for key in sorted(stamps()) if keys is None else keys:
        try:
            yield from filter(None, [load(key) if on_error else _load_mending(key)])
        except (UserError, OSError) as error:
            if on_error:
                on_error(describe(error))
            elif isinstance(error, OSError):
                raise
            else:
                health.record_failure("archive", str(error))


def may_hold(key: str, texts: Iterable[str]) -> bool:
    """Whether a session's file has one of these texts, which is far cheaper than loading it."""
    with suppress(OSError):
        content = read_private(path_of(key))
        quoted = (json.dumps(text, ensure_ascii=False)[1:-1] for text in texts)
        return any(text.encode(errors="replace") in content for text in quoted)
    return False


def locked(key: str) -> AbstractContextManager[None]:
    """Hold this from loading a session until saving it. Take only one at a time."""
    return lock(f"session-{crc32(key.encode()) % LOCKS}")


def wait_for_writers() -> None:
    """Whatever is saved after this was admitted and scrubbed by the ledger and rules of now."""
    for number in range(LOCKS):
        with lock(f"session-{number}"):
            pass


def save(admitted: Admitted) -> None:
    session = admitted.session
    for alias in session.aliases:
        if not (pointer := _alias_path(session_key(session.host, alias))).exists():
            write_private(pointer, session.key)
    before = stamp(path := path_of(session.key))
    _latest.growth = None
    content, unchanged = _latest.encoded(session)
    write_private(path, content)
    _latest.growth = Growth(before, stamp(path), unchanged)


def growth_to(stamp: str) -> Growth | None:
    """How a file came to have this stamp, if that was this process's last save."""
    return _latest.growth if _latest.growth and _latest.growth.after == stamp else None


def load_or_set_aside(key: str) -> Session | None:
    """Load a session under its lock. A damaged file is moved: a person may yet save its text."""
    try:
        return load(key)
    except Damaged:
        aside = set_aside(path_of(key))
        health.record_failure(
            "archive",
            f"{path_of(key)} was damaged, and is set aside as {aside}. "
            "`palace-keeper reseed` makes it again if its transcript remains.",
        )
        return None


def set_aside(path: Path) -> Path:
    name = f"{path.parent.name}.{path.stem}.{os.urandom(4).hex()}.json"
    return path.rename(make_private_folder(folders.damaged()) / name)


def remove(session: Session) -> None:
    for alias in session.aliases:
        delete(_alias_path(session_key(session.host, alias)))
    delete(path_of(session.key))


def key_for(host: str, ids: Iterable[str]) -> str:
    """The key of the chat with this id, and these aliases after it."""
    own, *others = (session_key(host, session_id) for session_id in ids)
    if os.path.exists(file_of(own)):
        return own
    with suppress(FileNotFoundError):
        pointed = decode(_alias_path(own).read_bytes())
        return pointed if os.path.isfile(path_of(pointed)) else _owner_of(own) or own
    # A fork names its parent's transcript too, so one that has met its chat is taken.
    found = filter(None, map(load, others))
    return next((session.key for session in found if not session.aliases), own)


def find(wanted: str) -> Session:
    """The session with this key or id, or the only one whose id starts so."""
    everything = stamps()
    hosts = {key.partition("/")[0] for key in everything}
    exact = {wanted, *(key_for(host, [wanted]) for host in hosts)} & everything.keys()
    start = session_key("", wanted).removeprefix("/")[: min(len(wanted), 60)]
    near = (key for key in everything if key.partition("/")[2].startswith(start))
    matches = [session for key in sorted(exact) if (session := load(key))] or [
        session for session in sessions(sorted(near)) if session.id.startswith(wanted)
    ]
    if not matches or not wanted:
        raise UserError(f"No session's id starts with {wanted!r}. See `palace-keeper sessions`.")
    if len(matches) > 1:
        some = ", ".join(session.key for session in matches[:5])
        raise UserError(f"{len(matches)} sessions match {wanted!r}. Name one, such as: {some}.")
    return matches[0]


def _load_mending(key: str) -> Session | None:
    try:
        return load(key)
    except Damaged:
        with locked(key):
            return load_or_set_aside(key)


def _owner_of(alias: str) -> str:
    """The slow way, for when the alias's own file is damaged."""
    host = alias.partition("/")[0]
    for session in sessions(key for key in sorted(stamps()) if key.startswith(f"{host}/")):
        if any(session_key(host, each) == alias for each in session.aliases):
            return session.key
    return ""


def _alias_path(key: str) -> Path:
    return path_of(key).with_suffix(".alias")


def _files() -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each session's file with its key, which is empty for a conflict copy."""
    is_key, is_uuid = re.compile(r"[a-z0-9_-]+/[a-z0-9_-]+").fullmatch, re.compile(_UUID).fullmatch
    for host in _entries(folders.archive() / "sessions"):
        files = {e.name: e for e in _entries(host) if ".json" in e.name and e.name[0] != "."}
        for file, entry in files.items():
            key = f"{host.name}/{(name := file.removesuffix('.json'))}"
            is_own = is_key(key) and (is_uuid(name) or not _is_renamed(key, files))
            yield key if is_own else "", entry


def _is_renamed(key: str, files: Container[str]) -> bool:
    """OneDrive only adds `-` and the computer's name, and an id could end like that too."""
    name = key.partition("/")[2]
    starts = (name[:end] for end, sign in enumerate(name) if sign == "-")
    if any(f"{start}.json" in files or re.fullmatch(_UUID, start) for start in starts):
        with suppress(UserError, OSError):
            return bool((session := load(key)) and session.key != key)
    return False


def _entries(folder: Path | os.DirEntry[str]) -> list[os.DirEntry[str]]:
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        return list(entries)
    return []
