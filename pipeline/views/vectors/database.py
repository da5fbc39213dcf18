"""The vectors' SQLite file. It is deleted when it is found damaged, or of another version."""

import os
import sqlite3
import struct
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from pipeline.base import files, folders
from pipeline.views.index.database import will_pass
from pipeline.views.vectors.chunks import DIGEST_SIZE, Chunk
from pipeline.views.vectors.encoder import DIMENSIONS

VERSION = 2  # raise it when the table, the chunks or the model change
WAIT = 60  # seconds, for another process
PLACE = struct.Struct("<2I")  # a chunk's position and passage

# One row for a session keeps a search to a few thousand reads. Each blob has every chunk in turn.
_TABLES = (
    "CREATE TABLE sessions (key TEXT PRIMARY KEY, stamp TEXT, places, digests, vectors)",
    "CREATE INDEX stamps ON sessions (key, stamp)",
    f"PRAGMA user_version = {VERSION}",
)


class Damaged(Exception):
    """The file could not be read, and has been deleted."""


class Row(NamedTuple):
    key: str
    places: bytes
    vectors: bytes


def path() -> Path:
    return folders.derived() / "vectors" / "vectors.sqlite3"


def exists() -> bool:
    return path().exists()


def delete() -> None:
    for suffix in ("-journal", ""):
        files.delete(Path(f"{path()}{suffix}"))


def stamps() -> dict[str, str]:
    """By the session's key. One that lacks some of its vectors has an empty stamp."""
    with suppress(Damaged):
        if exists():
            with _opened() as connection:
                return stamps_in(connection) if _has_tables(connection) else {}
    return {}


def stamps_in(connection: sqlite3.Connection) -> dict[str, str]:
    return dict(connection.execute("SELECT key, stamp FROM sessions"))


def rows(keys: Collection[str]) -> Iterator[Row]:
    """One at a time, so that a search never holds all vectors."""
    with suppress(Damaged), _opened() as connection:
        connection.execute("BEGIN")
        for key in keys if _has_tables(connection) else ():
            query = "SELECT key, places, vectors FROM sessions WHERE key = ?"
            yield from map(Row._make, connection.execute(query, [key]))


@contextmanager
def writing() -> Iterator[sqlite3.Connection]:
    """A transaction, which is committed if the block ends well."""
    with _opened() as connection:
        connection.execute("BEGIN IMMEDIATE")
        if not _has_tables(connection):
            for statement in _TABLES:
                connection.execute(statement)
        yield connection
        connection.execute("COMMIT")


def vectors_of(connection: sqlite3.Connection, key: str) -> dict[bytes, bytes]:
    """By the digest of their text."""
    query = "SELECT digests, vectors FROM sessions WHERE key = ?"
    digests, vectors = connection.execute(query, [key]).fetchone() or (b"", b"")
    return dict(zip(_split(digests, DIGEST_SIZE), _split(vectors, DIMENSIONS), strict=False))


def replace(
    connection: sqlite3.Connection, key: str, stamp: str, embedded: Sequence[tuple[Chunk, bytes]]
) -> None:
    places = b"".join(PLACE.pack(chunk.position, chunk.passage) for chunk, _ in embedded)
    digests = b"".join(chunk.digest for chunk, _ in embedded)
    vectors = b"".join(vector for _, vector in embedded)
    row = (key, stamp, places, digests, vectors)
    connection.execute("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?)", row)


def remove(connection: sqlite3.Connection, key: str) -> None:
    connection.execute("DELETE FROM sessions WHERE key = ?", [key])


def compact() -> None:
    """Pages keep parts of the rows that were moved out of them, even with `secure_delete`."""
    with _opened() as connection:
        connection.execute("VACUUM")


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    files.make_private_folder(path().parent)
    if not exists():
        os.close(os.open(path(), os.O_CREAT | os.O_WRONLY, 0o600))
    try:
        with closing(sqlite3.connect(path(), timeout=WAIT, isolation_level=None)) as connection:
            for setting in ("synchronous = NORMAL", "secure_delete = ON", "temp_store = MEMORY"):
                connection.execute(f"PRAGMA {setting}")
            yield connection
    except sqlite3.DatabaseError as error:
        if will_pass(error):
            raise
        delete()
        raise Damaged from None


def _has_tables(connection: sqlite3.Connection) -> bool:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version not in (0, VERSION):
        raise sqlite3.DatabaseError("of another version")
    return bool(version)


def _split(blob: bytes, size: int) -> Iterator[bytes]:
    return (blob[start : start + size] for start in range(0, len(blob), size))
