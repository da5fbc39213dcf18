"""From scored passages to hits: each exchange once, and each session's best before its others."""

import sqlite3
from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

from pipeline.search import excerpts
from pipeline.search.hits import Hit
from pipeline.search.ranking import Ranking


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
    updated: str
    files: str  # one on each line


class Ranked(NamedTuple):
    number: int  # of the passage
    place: Place
    score: float


def best(connection: sqlite3.Connection, ranking: Ranking, limit: int) -> list[Hit]:
    hits = []
    for number, place, score in islice(in_order(connection, ranking), limit):
        rarity = ranking.terms_in(number)
        shown = excerpts.of_passage(excerpts.read(connection, number, rarity), rarity)
        hit = Hit(shown.text, shown.spans, score, "session", *place[:-3])
        hits.append(hit._replace(updated=place.updated, files=tuple(place.files.splitlines())))
    return hits


def in_order(connection: sqlite3.Connection, ranking: Ranking) -> Iterator[Ranked]:
    """Each session's best exchange, and only then the others, with scores lowered to match."""
    firsts: dict[str, float] = {}
    repeats = []
    for ranked in by_score(connection, ranking):
        if ranked.place.key in firsts:
            repeats.append(ranked)
        else:
            firsts[ranked.place.key] = ranked.score
            yield ranked
    lowering = min(firsts.values(), default=1) / (max(firsts.values(), default=0) or 1)
    for ranked in repeats:
        yield ranked._replace(score=ranked.score * lowering)


def by_score(connection: sqlite3.Connection, ranking: Ranking) -> Iterator[Ranked]:
    """Each exchange once, however many forks have it. Of equals, the latest comes first."""
    identities = set()
    numbers = sorted(ranking.scores, key=ranking.scores.__getitem__, reverse=True)
    for score, equals in groupby(numbers, ranking.scores.__getitem__):
        placed = [Ranked(number, _place_of(connection, number), score) for number in equals]
        for ranked in sorted(placed, key=lambda ranked: ranked.place.time, reverse=True):
            if ranked.place.identity not in identities:
                identities.add(ranked.place.identity)
                yield ranked


def _place_of(connection: sqlite3.Connection, number: int) -> Place:
    found = connection.execute(
        """SELECT key, id, position, passages.project, host, time, branch, title, identity,
            updated, files
        FROM passages JOIN sessions USING (key) WHERE number = ?""",
        [number],
    )
    return Place._make(found.fetchone())
