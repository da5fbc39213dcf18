"""The passages whose vectors are nearest to a query's."""

import sqlite3
from functools import cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from pipeline.search.relevance import Near
from pipeline.search.selection import Selection
from pipeline.views.vectors import database
from pipeline.views.vectors.encoder import DIMENSIONS, SCALE


def passages(
    connection: sqlite3.Connection,
    query: NDArray[np.float32],
    selection: Selection,
    count: int,
) -> Near:
    """So many of them, each as similar as its nearest chunk, and the rest of their exchanges."""
    owners, places, similarities = [], [], []
    for key, packed_places, vectors in database.rows(selection.stamps(connection)):
        chunks = np.frombuffer(vectors, np.int8).reshape(-1, DIMENSIONS)
        similarities.append(chunks.astype(np.float32) @ query)
        owners += [key] * len(chunks)
        places.append(packed_places)
    if not owners:
        return {}
    all_places, all_similarities = b"".join(places), np.concatenate(similarities) / SCALE

    @cache
    def numbers_in(key: str) -> dict[int, list[int]]:
        return _numbers_in(connection, key, selection)

    found: dict[tuple[int, str], float] = {}
    exchanges: dict[tuple[str, int], float] = {}
    for chunk in np.argsort(-all_similarities, kind="stable"):
        position, passage = database.PLACE.unpack_from(all_places, chunk * database.PLACE.size)
        key, similarity = owners[chunk], float(all_similarities[chunk])
        for number in numbers_in(key).get(position, [])[passage : passage + 1]:
            found.setdefault((number, key), similarity)
            exchanges.setdefault((key, position), similarity)
        if len(found) == count:
            break
    # The words may be in one passage of an exchange, such as its errors, and the sense in another.
    least = min(found.values(), default=0.0)
    return {
        (number, key): (found.get((number, key), least) + best) / 2
        for (key, position), best in exchanges.items()
        for number in numbers_in(key)[position]
    }


def _numbers_in(
    connection: sqlite3.Connection, key: str, selection: Selection
) -> dict[int, list[int]]:
    """Those of a session's selected passages, by the position of their exchange."""
    condition, values = selection.narrowed("key = ?", key)
    query = f"SELECT position, number FROM passages WHERE {condition} ORDER BY position, number"
    rows = connection.execute(query, values)
    return {at: [row[1] for row in group] for at, group in groupby(rows, lambda row: row[0])}
