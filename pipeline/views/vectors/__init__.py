"""Our own vectors, for search by meaning: `chunks` of each passage, through the `encoder`.

They take a while, so deriving a session does not wait for them: `embed` follows. The `database`
has a row for each session, with the stamp of the file that it is complete for.
"""

import os
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from pipeline.archive import store
from pipeline.base.locks import lock
from pipeline.base.terminal import progress_bar
from pipeline.model.session import Session
from pipeline.settings import Settings
from pipeline.views import View
from pipeline.views.palace import model
from pipeline.views.vectors import database
from pipeline.views.vectors.chunks import chunks_of
from pipeline.views.vectors.encoder import Encoder

BATCH = 500  # chunks: the most that a killed run loses
MOST_THREADS = 8
LOCKS = 16  # which all sessions share
PATIENCE = 3600  # seconds, for another process that is embedding the same session


class Vectors(View):
    VERSION = database.VERSION

    def put(self, session: Session, stamp: str) -> list[Path]:
        return []

    def remove(self, session: Session, remains: Session | None) -> None:
        """Only a purge can tell which vectors the archive still has a text for."""

    def purge(self) -> None:
        """It embeds nothing: what is left of a changed chunk waits for `embed`."""
        if database.exists():
            with suppress(database.Damaged):
                with database.writing() as connection:
                    archived = store.stamps()
                    for key, stamp in database.stamps_in(connection).items():
                        if stamp != archived.get(key):
                            _refresh(connection, key, {})
                database.compact()

    def discard(self) -> None:
        database.delete()


def behind(keys: Collection[str] | None = None) -> list[str]:
    """The keys of the sessions, of these or of all, that `embed` has work for."""
    if not model.is_chosen():
        return []
    embedded = database.stamps()
    return [key for key, stamp in store.stamps(keys).items() if embedded.get(key) != stamp]


def are_begun() -> bool:
    """If so, the model is at hand, and keeping them up costs little."""
    return database.exists() and model.is_chosen()


def embed(settings: Settings, keys: Collection[str] | None, *, background: bool) -> None:
    """Embed what is new in these sessions, or in all, the newest first."""
    waiting = sorted(((each.updated, each.key) for each in _readable(behind(keys))), reverse=True)
    if not waiting:
        return
    model.provide(settings.model_dir)
    if keys is None or not are_begun():  # so that a capture without a network does not keep trying
        model.provide_quantised(settings.model_dir)
    encoder = Encoder(threads=1 if background else min(os.cpu_count() or 1, MOST_THREADS))
    with progress_bar("Embedding sessions", len(waiting), hidden=background) as progress:
        for _, key in waiting:
            with lock(f"embed-{crc32(key.encode()) % LOCKS}", wait=PATIENCE):
                _embed(key, encoder)
            progress.advance()


def _embed(key: str, encoder: Encoder) -> None:
    """The session is not locked meanwhile, so it may grow, or be erased."""
    for _ in range(2):  # a damaged file has gone by the second time
        with suppress(database.Damaged):
            made: dict[bytes, bytes] = {}
            while True:
                with database.writing() as connection:
                    missing = dict(_refresh(connection, key, made)[:BATCH])
                if not missing:
                    return
                made = dict(zip(missing, encoder.packed(missing.values()), strict=True))


def _refresh(
    connection: sqlite3.Connection, key: str, made: Mapping[bytes, bytes]
) -> list[tuple[bytes, str]]:
    """Store the vectors of the session as it is now, and no other. Returns the texts without one.

    A purge needs the same transaction, so none of an erased text can be written after it.
    """
    stamp = store.stamps([key]).get(key, "")
    if not (session := next(_readable([key]), None)):
        database.remove(connection, key)
        return []
    chunks, known = list(chunks_of(session)), {**database.vectors_of(connection, key), **made}
    missing = [(chunk.digest, chunk.text) for chunk in chunks if chunk.digest not in known]
    embedded = [(chunk, known[chunk.digest]) for chunk in chunks if chunk.digest in known]
    database.replace(connection, key, "" if missing else stamp, embedded)
    return missing


def _readable(keys: Collection[str]) -> Iterator[Session]:
    return store.sessions(keys, on_error=lambda _: None)  # the index reports the others
