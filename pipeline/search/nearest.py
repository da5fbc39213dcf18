"""The passages whose vectors are nearest to a query's."""

import sqlite3
from collections.abc import Collection
from functools import cache

import numpy as np
from numpy.typing import NDArray

from pipeline.search.selection import Selection
from pipeline.views.vectors import database
from pipeline.views.vectors.encoder import DIMENSIONS, SCALE


def passages(
    connection: sqlite3.Connection,
    query: NDArray[np.float32],
    keys: Collection[str],
    selection: Selection,
    count: int,
) -> dict[tuple[int, str], float]:
    """So many of them, by number and session's key. Each is as similar as its nearest chunk."""
    owners, places, similarities = [], [], []
    for key, packed_places, vectors in database.rows(keys):
        chunks = np.frombuffer(vectors, np.int8).reshape(-1, DIMENSIONS)
        similarities.append(chunks.astype(np.float32) @ query)
        owners += [key] * len(chunks)
        places.append(packed_places)
    if not owners:
        return {}
    all_places, all_similarities = b"".join(places), np.concatenate(similarities) / SCALE

    @cache
    def numbers_in(key: str) -> dict[tuple[int, int], int]:
        return _numbers_in(connection, key, selection)

    found: dict[tuple[int, str], float] = {}
    for chunk in np.argsort(-all_similarities, kind="stable"):
        place = database.PLACE.unpack_from(all_places, chunk * database.PLACE.size)
        if number := numbers_in(owners[chunk]).get(place):
            found.setdefault((number, owners[chunk]), float(all_similarities[chunk]))
            if len(found) == count:
                break
    return found


def _numbers_in(
    connection: sqlite3.Connection, key: str, selection: Selection
) -> dict[tuple[int, int], int]:
    """Those of a session's selected passages, by exchange and by their place in that."""
    session = selection.narrowed("key = ?", key)
    rows = connection.execute(
        f"""SELECT position, row_number() OVER (PARTITION BY position ORDER BY number) - 1, number
        FROM passages WHERE {session.condition}""",
        session.values,
    )
    return {(position, passage): number for position, passage, number in rows}
