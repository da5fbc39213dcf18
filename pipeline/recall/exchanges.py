"""From scored passages to hits: each exchange once, and each session's best before its others."""

import heapq
import sqlite3
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from pipeline.recall import excerpts
from pipeline.recall.hits import Hit
from pipeline.recall.ranking import Ranking

REPEAT_SHARE = 0.25  # of its score, for a hit in a session that already has a better one


class Place(NamedTuple):
    """Where a passage is."""

    key: str
    id: str
    position: int
    project: str
    host: str
    time: str
    branch: str
    title: str
    identity: str


def best(connection: sqlite3.Connection, ranking: Ranking, limit: int) -> list[Hit]:
    hits = []
    for number, place, score in islice(in_order(connection, ranking), limit):
        rarity = ranking.terms_in(number)
        shown = excerpts.of_passage(excerpts.read(connection, number, rarity), rarity)
        hits.append(Hit(shown.text, shown.spans, score, "session", *place[:-1]))
    return hits


def in_order(
    connection: sqlite3.Connection, ranking: Ranking
) -> Iterator[tuple[int, Place, float]]:
    """Passages with their places and scores, best first. Of equals, the latest comes first."""
    waiting = [(-score, number, False) for number, score in ranking.scores.items()]
    heapq.heapify(waiting)
    sessions, identities = set(), set()
    while waiting:
        equals = [heapq.heappop(waiting)]
        while waiting and waiting[0][0] == equals[0][0]:
            equals.append(heapq.heappop(waiting))
        placed = [(place_of(connection, entry[1]), *entry) for entry in equals]
        placed.sort(key=lambda entry: entry[0].time, reverse=True)
        for place, negated, number, is_lowered in placed:
            if not is_lowered and place.identity in identities:
                continue
            identities.add(place.identity)
            if is_lowered or place.key not in sessions:
                sessions.add(place.key)
                yield number, place, -negated
            else:
                heapq.heappush(waiting, (negated * REPEAT_SHARE, number, True))


def place_of(connection: sqlite3.Connection, number: int) -> Place:
    found = connection.execute(
        """SELECT key, id, position, passages.project, host, time, branch, title, identity
        FROM passages JOIN sessions USING (key) WHERE number = ?""",
        [number],
    )
    return Place._make(found.fetchone())
