"""Whether others have filed drawers in the palace, without the two seconds of starting MemPalace.

This is the one look into MemPalace's own file. If it fails, MemPalace is asked after all.
"""

import sqlite3
from contextlib import closing, suppress

from pipeline.base.files import sqlite_address
from pipeline.views.palace.program import Palace, users_choice
from pipeline.views.palace.record import has_drawers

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


def others_sources(palace: Palace, wing: str | None) -> list[str] | None:
    """The files that their drawers in this wing, or in any, came from. `None` if unknown."""
    if not has_drawers(palace):
        return []
    if users_choice("backend") not in ("", "chroma"):
        return None
    address = sqlite_address(palace.folder / "chroma.sqlite3") + "?mode=ro"
    wings = (wing or "", wing or "\U0010ffff")
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, timeout=1, uri=True)) as file:
        if file.execute(_ARE_ALL_OURS).fetchone()[0]:  # which needs only the indexes
            return []
        sources = [source or "" for (source,) in file.execute(_SOURCES, wings)]
        return sources if len(sources) < MOST_SOURCES else None
    return None
