"""SQLite files that hold many chats. They hold logins too, so they are only ever read in place.

Each chat counts as a transcript of its own, with the path `DATABASE/ID`, as a file in a zip has.
So a change to one chat has no other read again.
"""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Protocol

from pipeline.base.errors import UserError
from pipeline.base.files import sqlite_address, stamp
from pipeline.hosts import DATABASE_HOSTS
from pipeline.model.session import Session

SQLITE_MARK = b"SQLite format 3\0"

_TEXT_SUFFIXES = (".jsonl", ".json", ".zst", ".txt", ".md")  # which need not be opened to tell
_PLAIN_NAME = re.compile(r"[\w-]{1,200}")


class Chats(Protocol):
    """The chats in one open database."""

    def stamps(self, only: str = "") -> dict[str, str]:
        """By id, a value that changes whenever that chat does. For all chats, or only this one."""

    def read(self, chat_id: str) -> Session: ...


class Database:
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path, self.rows = path, connection.execute
        self.tables = {name for (name,) in self.rows("SELECT name FROM sqlite_master")}


def connect(path: Path) -> sqlite3.Connection:
    """Read-only, and beside a host that is writing."""
    real = Path(os.path.realpath(path))
    # Even a read-only connection leaves files beside a database that nobody has open.
    is_in_use = any(os.path.exists(f"{real}-{log}") for log in ("wal", "journal"))
    uri = f"{sqlite_address(real)}?mode=ro{'' if is_in_use else '&immutable=1'}"
    connection = sqlite3.connect(uri, uri=True)
    connection.text_factory = lambda data: data.decode(errors="replace")
    return connection


def database_of(path: Path) -> Path | None:
    """The SQLite file that this path names, or names a chat of."""
    if path.suffix not in _TEXT_SUFFIXES:
        file = path.parent if os.path.isfile(path.parent) else path
        with suppress(OSError):
            if os.path.isfile(file):
                with file.open("rb", buffering=0) as opened:
                    return file if opened.read(len(SQLITE_MARK)) == SQLITE_MARK else None
    return None


def list_chats(file: str, only: str = "") -> dict[str, str] | None:
    """Each chat's path with its stamp. None for any other file, and for one that cannot be read."""
    if not file.endswith(_TEXT_SUFFIXES) and database_of(path := Path(file)) == path:
        with suppress(UserError), _chats_in(path) as chats:
            stamps = chats.stamps(only) if chats else None
            if stamps is not None and all(map(_PLAIN_NAME.fullmatch, stamps)):
                return {str(path / chat_id): mark for chat_id, mark in stamps.items()}
    return None


def read_chats(path: Path) -> Iterator[Session] | None:
    """The chat that the path names, or all of a database's. None if no host knows the file."""
    if not (file := database_of(path)):
        return None
    with _chats_in(file) as chats:
        ids = list(chats.stamps("" if file == path else path.name)) if chats else None
    return None if ids is None else _read(file, ids)


def stamp_of(transcript: Path | str) -> str:
    """A value that changes whenever the transcript does, be it a file, a database or a chat."""
    if str(transcript).endswith(_TEXT_SUFFIXES):
        return stamp(transcript)
    if not (file := database_of(transcript := Path(transcript))):
        return stamp(transcript)
    if file == transcript:
        return f"{stamp(file)} {stamp(f'{file}-wal')}"
    return (list_chats(str(file), transcript.name) or {}).get(str(transcript), "")


def last_written(transcript: Path) -> float:
    """In seconds since 1970. A database is written through a log beside it."""
    file = database_of(transcript) or transcript
    log = f"{file}-wal"
    return max(os.path.getmtime(file), os.path.getmtime(log) if os.path.exists(log) else 0)


def _read(file: Path, ids: list[str]) -> Iterator[Session]:
    """A reader that stays open would keep the host from emptying its log, so each chat reopens."""
    for chat_id in ids:
        with _chats_in(file) as chats:
            sessions = [chats.read(chat_id)] if chats else []
        yield from sessions


@contextmanager
def _chats_in(file: Path) -> Iterator[Chats | None]:
    """The chats as they are at one moment. None if no host knows the database."""
    try:
        with closing(connect(file)) as connection:
            connection.execute("BEGIN")
            database = Database(file, connection)
            found = (host.chats_in(database) for host in reversed(DATABASE_HOSTS))
            yield next(filter(None, found), None)
    except sqlite3.Error as error:
        advice = (
            "Its format may have changed: upgrade palace-keeper, or report it"
            if "no such" in str(error)
            else "Close the assistant and run again"
        )
        raise UserError(f"the database could not be read ({error}). {advice}") from None
