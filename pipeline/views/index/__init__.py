"""Keeping the index in step with the archive, session by session."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple, TypeVar

from pipeline import health
from pipeline.archive import store
from pipeline.base.errors import UserError, describe
from pipeline.base.files import delete
from pipeline.base.locks import LockHeld, lock
from pipeline.views import prepared
from pipeline.views.index import database, rows
from pipeline.views.index.database import Unusable

WAIT = 300  # seconds, for another writer
SHUT = "shut"  # in place of a stamp, which would not change when a file can be opened again

T = TypeVar("T")


class Listed(NamedTuple):
    key: str
    id: str
    host: str
    project: str
    title: str  # `Session.heading`
    started: str
    updated: str
    exchanges: int
    redactions: Mapping[str, int]


def is_current(keys: Iterable[str] | None = None) -> bool:
    """Whether `update` would have nothing to do for these sessions, or for all."""
    try:
        return not _stale(None if keys is None else set(keys)) and prepared.is_identity_current()
    except Unusable:
        return False


def update(keys: Iterable[str] | None = None) -> int:
    """Bring these sessions, or all, up to the archive, and count those that changed.

    An index that is missing, damaged or of another version is made again, whole.
    """
    with lock("index", wait=WAIT):
        changed = _update(None if keys is None else set(keys))
        prepared.prepare_identity()
    return changed


def listing() -> list[Listed]:
    """Every session, the last one updated first."""

    def read(connection: sqlite3.Connection) -> list[Listed]:
        found = connection.execute("SELECT * FROM sessions ORDER BY updated DESC, key")
        return [Listed._make([*row[:-1], json.loads(row[-1])]) for row in found]

    return consult(read) if store.stamps() else []


def consult(read: Callable[[sqlite3.Connection], T]) -> T:
    """Read an index that is up to date, mending it first if the reading shows damage."""
    for _ in range(2):
        _catch_up()
        with suppress(Unusable), database.reading() as connection:
            return read(connection)
    raise Unusable


def purge() -> None:
    """Update, and leave in our files no byte of any text that the archive no longer holds."""
    with lock("index", wait=WAIT):
        _delete_prepared()
        _update(None)
        try:
            _compact()
        except Unusable:
            _rebuild()
        prepared.prepare_identity()


def discard() -> None:
    """Delete the index and all that was prepared with it."""
    with lock("index", wait=WAIT):
        database.delete()
        _delete_prepared()


def gaps() -> list[str]:
    """Where the index's content differs from the archive's, in words. It reads all of both."""
    try:
        with database.reading() as connection:
            if connection.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                raise Unusable
            archived, indexed = store.stamps().keys(), _stamps(connection, None).keys()
            gone = [f"{key} is in the index but not in the archive." for key in indexed - archived]
            differing = [
                f"{key} differs from the archive." if key in indexed else f"{key} is not indexed."
                for key in archived
                if rows.stored(connection, key) != (_rows_of(key) or rows.NONE)
            ]
        with lock("index", wait=WAIT), database.writing() as connection:
            connection.execute("INSERT INTO words (words) VALUES ('integrity-check')")
    except Unusable:
        is_needed = database.path().exists() or store.stamps()
        return ["The index is missing, damaged or of another version."] if is_needed else []
    return sorted(gone + differing)


def _catch_up() -> None:
    try:
        if _stale(None):
            # If another writer is busy, what it has committed so far will do.
            with suppress(LockHeld), lock("index", wait=2):
                _update(None)
    except Unusable:
        with lock("index", wait=WAIT):
            _update(None)


def _stale(keys: Collection[str] | None) -> dict[str, str]:
    """The archive's stamp for each session that is behind; an empty one if it is gone."""
    with database.reading() as connection:
        indexed = _stamps(connection, keys)
    archived = store.stamps(keys)
    gone = dict.fromkeys(indexed.keys() - archived.keys(), "")
    return gone | {
        key: stamp
        for key, stamp in archived.items()
        if indexed.get(key) != stamp and not (indexed.get(key) == SHUT and _is_shut(key))
    }


def _is_shut(key: str) -> bool:
    try:
        store.path_of(key).read_bytes()
    except OSError:
        return True
    return False


def _stamps(connection: sqlite3.Connection, keys: Collection[str] | None) -> dict[str, str]:
    if keys is None:
        return dict(connection.execute("SELECT key, stamp FROM sources"))
    one = "SELECT key, stamp FROM sources WHERE key = ?"
    return dict(row for key in keys for row in connection.execute(one, [key]))


def _update(keys: Collection[str] | None) -> int:
    try:
        if stale := _stale(keys):
            _write(stale)
        return len(stale)
    except Unusable:
        return _rebuild()


def _rebuild() -> int:
    database.delete()
    everything = store.stamps()
    _write(everything, is_new=True)
    return len(everything)


def _write(stamps: dict[str, str], *, is_new: bool = False) -> None:
    """Stamps are taken before files are read, so one that changes meanwhile is read again."""
    with database.writing() as connection:
        connection.execute("BEGIN IMMEDIATE")
        if is_new:
            database.create_tables(connection)
        # FTS5 writes out a segment at each deletion, so these are not mixed with the insertions.
        for key in () if is_new else stamps:
            rows.delete(connection, key)
        for key in sorted(filter(stamps.get, stamps)):
            found = _rows_of(key)
            rows.insert(connection, key, SHUT if found is None else stamps[key], found or rows.NONE)
        connection.execute("COMMIT")


def _rows_of(key: str) -> rows.Rows | None:
    """No rows for a file that is damaged, and `None` for one that cannot be opened."""
    try:
        return rows.of_session(key, session) if (session := store.load(key)) else rows.NONE
    except OSError as error:
        health.record_failure("archive", describe(error))
        return None
    except UserError as error:
        health.record_failure("archive", describe(error))
    except (ValueError, TypeError):
        health.record_failure("archive", f"{store.path_of(key)} is damaged. Restore or delete it.")
    return rows.NONE


def _compact() -> None:
    with database.writing() as connection:
        # A deletion only adds a tombstone to FTS5's lists, with the deleted word in it.
        connection.execute("INSERT INTO words (words) VALUES ('rebuild')")
        connection.execute("VACUUM")
        is_busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_busy:
        raise Unusable  # a reader holds on to the old pages, so the files themselves must go


def _delete_prepared() -> None:
    for path in prepared.folder().glob("*.json"):
        delete(path)
