"""Whether others have filed drawers in the palace, without the two seconds of starting MemPalace.

This is the one look into MemPalace's own file. If it fails, MemPalace is asked after all.
"""

import sqlite3
from contextlib import closing, suppress

from pipeline.base.files import sqlite_address
from pipeline.views.palace.program import Palace, users_choice
from pipeline.views.palace.record import has_drawers

_SOURCES = """
    SELECT DISTINCT (
        SELECT string_value FROM embedding_metadata WHERE id = theirs.id AND key = 'source_file')
    FROM embedding_metadata AS theirs
    WHERE key = 'wing' AND string_value {wings} AND id NOT IN (
        SELECT id FROM embedding_metadata WHERE key = 'added_by' AND string_value = 'palace-keeper')
    LIMIT {most}"""
MOST_SOURCES = 200


def others_sources(palace: Palace, wing: str | None) -> list[str] | None:
    """The files that their drawers in this wing, or in any, came from. `None` if unknown."""
    if not has_drawers(palace):
        return []
    if users_choice("backend") not in ("", "chroma"):
        return None
    address = sqlite_address(palace.folder / "chroma.sqlite3") + "?mode=ro"
    query = _SOURCES.format(wings="= ?" if wing else "> ?", most=MOST_SOURCES)
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, timeout=1, uri=True)) as file:
        sources = [source or "" for (source,) in file.execute(query, [wing or ""])]
        return sources if len(sources) < MOST_SOURCES else None
    return None
