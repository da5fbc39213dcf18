"""A computer's subfolder, as `schemas/mirror.json` describes its files."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.archive import document
from pipeline.archive.migrations import NewerFormat, migrated, newest_format
from pipeline.base.errors import UserError
from pipeline.base.files import PARTIAL_SUFFIX, delete, read_small, write_private
from pipeline.model.session import Session

KIND = "palace-keeper-mirror"
LARGEST = 1 << 30  # bytes
_FORGOTTEN = "forgotten"
_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z")
Fields = dict[str, Any]


class Unreadable(UserError):
    """Half-synced, a placeholder, or damaged. It is tried again at the next run."""


class TooNew(Unreadable):
    """It is neither read nor replaced."""


class Sent(NamedTuple):
    session: Session  # with its project's name in the mirror
    after: int  # the revision of the ledger that has to be read first


class Subfolder(NamedTuple):
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def record(self) -> Path:
        return self.path / "computer.json"

    @property
    def ledger(self) -> Path:
        return self.path / "ledger.json"

    def ledger_copies(self) -> list[Path]:
        """Those that a sync tool made, while a cloned computer wrote here too."""
        return sorted(self.path.glob("ledger?*.json"))

    def file_of(self, key: str) -> Path:
        return self.path / "sessions" / f"{key}.json"

    def keys(self) -> set[str]:
        return {key for key, _ in self._sessions()}

    def stamps(self) -> dict[str, str]:
        """By key. A conflict copy has a key that no session has."""
        return {key: mark for key, entry in self._sessions() if (mark := stamp(entry))}

    def read(self, key: str) -> Sent:
        path = self.file_of(key)
        fields = read(path)
        try:
            session = document.decode(json.dumps(fields["session"]).encode())
            _check_session(session)
            return Sent(session, int(fields["after"]))
        except NewerFormat:
            raise _too_new(path) from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise not_whole(path) from None

    def write(self, sent: Sent) -> None:
        head = json.dumps(_head() | {"after": sent.after}).removesuffix("}").encode()
        content = b'%b, "session":\n%b}\n' % (head, document.encode(sent.session))
        write_private(self.file_of(sent.session.key), content)

    def remove(self, other: "Subfolder") -> None:
        """At one stroke, so that a kill leaves no half of it to look like a half-synced one."""
        other.path.rename(self.path / _FORGOTTEN)
        self.tidy()

    def tidy(self) -> None:
        """Delete what killed runs left."""
        with suppress(FileNotFoundError):
            shutil.rmtree(self.path / _FORGOTTEN)
        for folder in (self.path, *map(Path, _entries(self.path / "sessions"))):
            for entry in _entries(folder):
                if entry.name.endswith(PARTIAL_SUFFIX):
                    delete(Path(entry))

    def has_files(self) -> bool:
        return self.record.exists() or self.ledger.exists() or any(self._sessions())

    def _sessions(self) -> Iterator[tuple[str, os.DirEntry[str]]]:
        for host in _entries(self.path / "sessions"):
            for entry in _entries(host):
                if entry.name.endswith(".json") and entry.name[0] != ".":
                    yield f"{host.name}/{entry.name[:-5]}", entry


def subfolders(folder: Path) -> list[Subfolder]:
    """The folder may hold other things too, so ours are told by their names."""
    ours = (entry for entry in _entries(folder) if re.search(r"\.keeper-[0-9a-f]{8}$", entry.name))
    return sorted(filter(Subfolder.has_files, (Subfolder(Path(entry)) for entry in ours)))


def new_name(label: str) -> str:
    plain = re.sub(r"[^a-z0-9]+", "-", label.lower())[:30].strip("-") or "computer"
    return f"{plain}.keeper-{os.urandom(4).hex()}"


def read(path: Path, *, part: str = "") -> Fields:
    """Any of the three kinds of file. With a `part`, it must be that one, as the schema has it."""
    try:
        fields = dict(json.loads(read_small(path, LARGEST)))
        fields = migrated("mirror", fields)
    except NewerFormat:
        raise _too_new(path) from None
    except PermissionError:
        raise Unreadable(f"{path} may not be read. Check its permissions.") from None
    except (OSError, ValueError, TypeError, RecursionError):
        raise not_whole(path) from None
    if part:
        _check({part: fields}, path)
    return fields


def write(path: Path, fields: Fields) -> None:
    write_private(path, json.dumps(_head() | fields, ensure_ascii=False, indent=1) + "\n")


def stamp(path: Path | os.DirEntry[str]) -> str:
    """Without the inode, which a stick or a share changes whenever it is mounted."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_mtime_ns}:{status.st_size}"


def _head() -> Fields:
    return {"kind": KIND, "format": newest_format("mirror")}


def _check(fields: Fields, path: Path) -> None:
    from pipeline.base import schema  # a run with nothing new is spared its libraries

    try:
        schema.check(fields, "mirror", source=path)
    except UserError:
        raise not_whole(path) from None


def _check_session(session: Session) -> None:
    """What `decode` leaves unchecked. The schema would take longer than the rest of a restore."""
    moments = (session.started, session.updated, *(each.time for each in session.exchanges))
    names = (name for each in session.exchanges for name in (each.id, *each.marks))
    if not (
        re.fullmatch("[a-z0-9-]+", session.host)
        and all(not time or _TIME.fullmatch(time) for time in moments)
        and all(isinstance(name, str) for name in names)
        and all(isinstance(number, int) for number in session.redactions.values())
    ):
        raise ValueError


def _too_new(path: Path) -> TooNew:
    return TooNew(f"{path} was written by a newer palace-keeper. Upgrade this one.")


def not_whole(path: Path) -> Unreadable:
    return Unreadable(
        f"{path} has not fully arrived, or is damaged. Check that your sync tool keeps the folder "
        "on this computer: it is read again at the next run."
    )


def _entries(folder: Path | os.DirEntry[str]) -> list[os.DirEntry[str]]:
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        return list(entries)
    return []
