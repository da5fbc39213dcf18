"""The index's SQLite file: its tables, and opening it to read or to write."""

import os
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from zlib import crc32

from pipeline import __version__
from pipeline.base import files
from pipeline.base.errors import UserError
from pipeline.base.files import make_private_folder
from pipeline.views.prepared import folder

LAYOUT = 8  # raise it when the tables, or what is put in them, change
VERSION = crc32(f"{__version__}/{LAYOUT}".encode()) >> 1
HOOK_WAIT = 0.05  # seconds that a hook gives a locked index

WORDS = """CREATE VIRTUAL TABLE words USING fts5 (prompt, answer, notes, aside, labels, activity,
    tokenize = 'porter unicode61 remove_diacritics 2')"""
TABLES = (
    # `stamp` is the archive file's. One that cannot be read has a row here and none elsewhere.
    "CREATE TABLE sources (key TEXT PRIMARY KEY, stamp TEXT) WITHOUT ROWID",
    """CREATE TABLE sessions (key TEXT PRIMARY KEY, id, host, project TEXT, title, started, updated,
        exchanges, redactions)""",
    "CREATE INDEX sessions_by_project ON sessions (project)",
    """CREATE TABLE passages (number INTEGER PRIMARY KEY, key TEXT, project TEXT, position INTEGER,
        identity TEXT, time TEXT, branch TEXT, files, is_sensitive, is_activity)""",
    "CREATE INDEX passages_by_session ON passages (key, position)",
    "CREATE INDEX passages_by_project ON passages (project, key)",
    WORDS,
    """CREATE TABLE statements (key TEXT, project TEXT, kind TEXT, position, identity, time TEXT,
        branch TEXT, text, place, subject)""",
    "CREATE INDEX statements_by_session ON statements (key)",
    "CREATE INDEX statements_by_time ON statements (project, kind, time)",
)


class Unusable(UserError):
    """The index is missing, damaged or of another version. An update makes it again."""

    def __init__(self) -> None:
        super().__init__(f"{path()} cannot be read. `palace-keeper reseed` makes it again.")


def path() -> Path:
    return folder() / "index.sqlite3"


@contextmanager
def reading(*, wait: float = 5) -> Iterator[sqlite3.Connection]:
    """One consistent view of the index. It never creates or mends it."""
    if not path().exists() or _damage_marker().exists():
        raise Unusable
    with _noticing_damage(), closing(_connect(wait)) as connection:
        connection.execute("BEGIN")
        if connection.execute("PRAGMA user_version").fetchone() != (VERSION,):
            raise Unusable
        yield connection


@contextmanager
def writing() -> Iterator[sqlite3.Connection]:
    """For the holder of the index's lock. What it does not commit is rolled back."""
    make_private_folder(folder())
    if not path().exists():
        # SQLite gives its other files the permissions of this one.
        os.close(os.open(path(), os.O_CREAT | os.O_WRONLY, 0o600))
    with _noticing_damage(), closing(_connect(wait=30)) as connection:
        for setting in ("journal_mode = WAL", "synchronous = NORMAL", "secure_delete = ON"):
            connection.execute(f"PRAGMA {setting}")
        yield connection


def create_tables(connection: sqlite3.Connection) -> None:
    for table in TABLES:
        connection.execute(table)
    connection.execute(f"PRAGMA user_version = {VERSION}")


def delete() -> None:
    for suffix in ("-wal", "-shm", "-journal", ""):
        files.delete(Path(f"{path()}{suffix}"))
    _damage_marker().unlink(missing_ok=True)


def slots(values: Collection[object]) -> str:
    """The placeholders for `IN`."""
    return f"({', '.join('?' * len(values))})"


def will_pass(error: sqlite3.DatabaseError) -> bool:
    """Whether the file itself is sound. Python 3.10 gives no error code."""
    causes = ("locked", "locking", "is full", "readonly", "I/O", "unable to open", "interrupt")
    return any(cause in str(error) for cause in causes)


def _connect(wait: float) -> sqlite3.Connection:
    address = files.sqlite_address(path())
    connection = sqlite3.connect(f"{address}?mode=rw", timeout=wait, isolation_level=None, uri=True)
    connection.execute("PRAGMA temp_store = MEMORY")  # no chat text in the system's temp folder
    return connection


@contextmanager
def _noticing_damage() -> Iterator[None]:
    """Leave word for the next update, which may not read the damaged page itself."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if "no such module" in str(error):
            raise UserError("This Python's SQLite lacks FTS5. Install with another.") from None
        if will_pass(error):
            raise
        with suppress(OSError):
            _damage_marker().touch(mode=0o600)
        raise Unusable from None


def _damage_marker() -> Path:
    return folder() / "damaged"
