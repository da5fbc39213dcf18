"""MemPalace's own SQLite file: what a kill leaves of it, and who has drawers in it."""

import os
import sqlite3
from contextlib import closing, suppress

from pipeline.base.files import sqlite_address
from pipeline.views.palace.program import Palace, users_choice

FILE, JOURNAL = "chroma.sqlite3", "chroma.sqlite3-journal"
MOST_SOURCES = 200

_OURS = "FROM embedding_metadata WHERE key = 'added_by' AND string_value = 'palace-keeper'"
_ARE_ALL_OURS = f"SELECT (SELECT count(*) FROM embeddings) = (SELECT count(*) {_OURS})"
_SOURCES = f"""
    SELECT DISTINCT (
        SELECT string_value FROM embedding_metadata WHERE id = drawer.id AND key = 'source_file')
    FROM embedding_metadata AS drawer
    WHERE key = 'wing' AND string_value BETWEEN ? AND ?
        AND NOT EXISTS (SELECT 1 {_OURS} AND id = drawer.id)
    LIMIT {MOST_SOURCES}"""


def undo_killed_write(palace: Palace) -> None:
    """MemPalace checks its file read-only, and so refuses for good one that a kill left mid-commit.

    SQLite rolls that back for the first reader that may write, and leaves a live writer alone.
    """
    if os.path.exists(palace.folder / JOURNAL):
        with suppress(sqlite3.Error), _opened(palace, "rw") as file:
            file.execute("PRAGMA schema_version")


def is_half_made(palace: Palace) -> bool:
    """Whether a kill left the file without a collection. Of MemPalace, only a mine opens that."""
    undo_killed_write(palace)
    with suppress(sqlite3.Error), _opened(palace, "ro") as file:
        has_table = ("collections",) in file.execute("SELECT name FROM sqlite_master").fetchall()
        return not (has_table and file.execute("SELECT 1 FROM collections").fetchone())
    return False


def others_sources(palace: Palace, wing: str | None) -> list[str] | None:
    """The files that others' drawers in this wing, or in any, came from.

    That saves the two seconds of starting MemPalace. With `None`, it has to be asked after all.
    """
    if users_choice("backend") not in ("", "chroma"):
        return None
    wings = (wing or "", wing or "\U0010ffff")
    with suppress(sqlite3.Error), _opened(palace, "ro") as file:
        if file.execute(_ARE_ALL_OURS).fetchone()[0]:  # which needs only the indexes
            return []
        sources = [source or "" for (source,) in file.execute(_SOURCES, wings)]
        return sources if len(sources) < MOST_SOURCES else None
    return None


def _opened(palace: Palace, mode: str) -> closing[sqlite3.Connection]:
    address = f"{sqlite_address(palace.folder / FILE)}?mode={mode}"
    return closing(sqlite3.connect(address, timeout=1, uri=True))
