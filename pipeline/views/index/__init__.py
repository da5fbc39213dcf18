"""The keyword index, which search and briefs read: `rows` of `passages`, and `cards`.

It records the stamp of each session that it has, in the same transaction as its rows. So a reader
can catch up without doit, and a kill between two writes loses nothing.
"""

import json
import sqlite3
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from pipeline import health
from pipeline.archive import store
from pipeline.base.errors import UserError, describe
from pipeline.base.locks import LockHeld, lock
from pipeline.model.session import Session
from pipeline.views import View
from pipeline.views.index import database, rows
from pipeline.views.index.database import Unusable

WAIT = 300  # seconds, for another writer
BATCH_CHARACTERS = 2_000_000
SHUT = "shut"  # in place of a stamp, which would not change when a file can be opened again

T = TypeVar("T")


class Held(NamedTuple):
    """A session that waits for its batch."""

    stamp: str  # at which it was read
    session: Session
    made: Callable[[], rows.Rows | None]  # if a worker has made them


Loaded = dict[str, Held]  # by key


class Index(View):
    """Sessions are written in batches, since FTS5 pays dearly for each transaction."""

    VERSION = database.VERSION

    def __init__(self) -> None:
        self._batch: Loaded = {}
        self._characters = 0
        self._is_new = False  # this run started it, so it lacks more than this run's sessions

    def put(self, session: Session, stamp: str) -> list[Path]:
        from pipeline.base import parallel  # hooks load this module

        made = parallel.later(_rows_at, session.key, stamp)
        self._batch[session.key] = Held(stamp, session, made)
        self._characters += sum(len(each.prompt) + len(each.closing) for each in session.exchanges)
        if self._characters > BATCH_CHARACTERS:
            batch = self._take_batch()
            # The caller holds a session's lock, and `update` reads again what is dropped here.
            with suppress(LockHeld), lock("index", wait=0):
                self._is_new |= _update(batch.keys(), batch, is_partial=True)
        return []

    def remove(self, session: Session, remains: Session | None) -> None:
        """Deleted rows stay in SQLite's pages, so only a purge will do."""

    def purge(self) -> None:
        with lock("index", wait=WAIT):
            _update(None, self._take_batch())
            try:
                _compact()
            except Unusable:
                _rebuild(store.stamps(), {})

    def discard(self) -> None:
        with lock("index", wait=WAIT):
            database.delete()

    def is_current(self, keys: Collection[str] | None) -> bool:
        try:
            return not _stale(None if self._is_new else keys)
        except Unusable:
            return False

    def update(self, keys: Collection[str] | None) -> None:
        with lock("index", wait=WAIT):
            _update(None if self._is_new else keys, self._take_batch())

    def _take_batch(self) -> Loaded:
        batch, self._batch, self._characters = self._batch, {}, 0
        return batch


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


def listing() -> list[Listed]:
    """Every session, the last one updated first."""

    def read(connection: sqlite3.Connection) -> list[Listed]:
        found = connection.execute("SELECT * FROM sessions ORDER BY updated DESC, key")
        return [Listed._make([*row[:-1], json.loads(row[-1])]) for row in found]

    return consult(read) if store.stamps() else []


def consult(read: Callable[[sqlite3.Connection], T], *, has_caught_up: bool = False) -> T:
    """Read an index that is up to date, mending it first if the reading shows damage."""
    for is_needed in (not has_caught_up, True):
        if is_needed:
            _catch_up()
        with suppress(Unusable), database.reading() as connection:
            return read(connection)
    raise Unusable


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
                _update(None, {})
    except Unusable:
        with lock("index", wait=WAIT):
            _update(None, {})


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


def _update(keys: Collection[str] | None, loaded: Loaded, *, is_partial: bool = False) -> bool:
    """True if the index was missing, damaged or of another version, and was started again."""
    try:
        if stale := _stale(keys):
            _write(stale, loaded)
        return False
    except Unusable:
        _rebuild(store.stamps(keys if is_partial else None), loaded)
        return True


def _rebuild(stamps: dict[str, str], loaded: Loaded) -> None:
    database.delete()
    _write(stamps, loaded, is_new=True)


def _write(stamps: dict[str, str], loaded: Loaded, *, is_new: bool = False) -> None:
    """Stamps are taken before files are read, so one that changes meanwhile is read again."""
    with database.writing() as connection:
        connection.execute("BEGIN IMMEDIATE")
        if is_new:
            database.create_tables(connection)
        # FTS5 writes out a segment at each deletion, so these are not mixed with the insertions.
        indexed = _stamps(connection, stamps)
        loaded = {key: held for key, held in loaded.items() if held.stamp == stamps.get(key)}
        firsts = {key: _first_changed(indexed[key], loaded.get(key)) for key in indexed}
        for key, first in firsts.items():
            rows.delete(connection, key, first)
        for key in sorted(filter(stamps.get, stamps)):
            held, first = loaded.get(key), firsts.get(key, 0)
            made = held.made() if held and not first else None
            found = made or _rows_of(key, held.session if held else None, first)
            rows.insert(connection, key, SHUT if found is None else stamps[key], found or rows.NONE)
        connection.execute("COMMIT")


def _first_changed(indexed: str, held: Held | None) -> int:
    """The position from which a session's passages must be written, if the index has this stamp."""
    growth = store.growth_to(held.stamp) if held else None
    return growth.unchanged if growth and growth.before == indexed else 0


def _rows_at(key: str, stamp: str) -> rows.Rows | None:
    """For a worker: the rows of a session's file, while that has this stamp."""
    session = store.load(key)
    return (
        rows.of_session(key, session) if session and store.stamps([key]) == {key: stamp} else None
    )


def _rows_of(key: str, session: Session | None = None, first: int = 0) -> rows.Rows | None:
    """No rows for a file that is damaged, and `None` for one that cannot be opened."""
    try:
        session = session or store.load(key)
        return rows.of_session(key, session, first) if session else rows.NONE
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
