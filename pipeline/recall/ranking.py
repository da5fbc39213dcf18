"""Scoring passages for a query: BM25 for the passage, and for its session as a whole.

Each term is looked up by itself. That lets its rarity be measured among the passages being
searched (a project's own name is rare elsewhere, and says nothing within it), and tells how much
of the query each passage holds.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Collection
from math import log
from typing import NamedTuple

from pipeline.recall.database import slots
from pipeline.recall.hits import Filters
from pipeline.recall.passages import WEIGHTS
from pipeline.recall.query import Term

SESSION_SHARE = 0.6
SATURATION, LENGTH_PENALTY = 1.2, 0.75  # BM25's k1 and b


class Selection(NamedTuple):
    """Which passages are searched: a condition on the `passages` table, with its values."""

    condition: str
    values: tuple[str, ...]

    def narrowed(self, condition: str, *values: str) -> "Selection":
        return Selection(f"{self.condition} AND {condition}", self.values + values)


class Ranking(NamedTuple):
    scores: dict[int, float]  # by passage number
    sessions: dict[int, str]  # the key of each of those passages
    rarity: dict[Term, float]  # weighted, and highest for a term that nothing holds
    holders: dict[Term, set[int]]

    def terms_in(self, number: int) -> dict[Term, float]:
        """The terms that a passage holds, with their rarity."""
        return {term: self.rarity[term] for term, some in self.holders.items() if number in some}


def select(projects: Collection[str], filters: Filters) -> Selection:
    selection = Selection(f"project IN {slots(projects)}", tuple(projects))
    if filters.host:
        selection = selection.narrowed("instr(key, ?) = 1", f"{filters.host}/")
    if filters.since:
        selection = selection.narrowed("time >= ?", filters.since)
    if filters.until:
        selection = selection.narrowed("time < ?", filters.until)
    if filters.branch:
        selection = selection.narrowed("branch GLOB ?", _pattern(filters.branch))
    if filters.file:
        # Each path is put between slashes, so that only whole parts of it can match.
        paths = "lower('/' || replace(files, char(10), '/' || char(10) || '/') || '/')"
        wanted = _pattern(filters.file.replace("\\", "/").removeprefix("./").strip("/"))
        selection = selection.narrowed(f"{paths} GLOB lower(?)", f"*/{wanted}/*")
    return selection


def rank(connection: sqlite3.Connection, terms: list[Term], selection: Selection) -> Ranking:
    sizes: dict[str, int] = dict(
        connection.execute(
            f"SELECT key, count(*) FROM passages WHERE {selection.condition} GROUP BY key",
            selection.values,
        )
    )
    searched = sum(sizes.values())
    ranking = Ranking(defaultdict(float), {}, {}, {})
    session_scores: dict[str, float] = defaultdict(float)
    for term in terms:
        found = _occurrences(connection, term, selection)
        rarity = ranking.rarity[term] = term.weight * _rarity(len(found), searched)
        ranking.holders[term] = {number for number, _, _ in found}
        in_sessions: dict[str, float] = defaultdict(float)
        for number, key, strength in found:
            ranking.scores[number] += rarity * strength
            ranking.sessions[number] = key
            in_sessions[key] += strength
        rarity = term.weight * _rarity(len(in_sessions), len(sizes))
        for key, count in in_sessions.items():
            length = 1 - LENGTH_PENALTY + LENGTH_PENALTY * sizes[key] * len(sizes) / searched
            session_scores[key] += rarity * count * (SATURATION + 1) / (count + SATURATION * length)
    for number, key in ranking.sessions.items():
        ranking.scores[number] += SESSION_SHARE * session_scores[key]
    return ranking


def _occurrences(
    connection: sqlite3.Connection, term: Term, selection: Selection
) -> list[tuple[int, str, float]]:
    """Passage, session and how strongly it holds the term: 1 for once in a passage of mean size."""
    # With huge weights FTS5's score is its own measure of rarity times k1 + 1, so that cancels.
    score, ceiling = (", ".join(map(str, weights)) for weights in (WEIGHTS, [1e9] * len(WEIGHTS)))
    return connection.execute(
        f"""SELECT number, key, {SATURATION + 1} * bm25(words, {score}) / bm25(words, {ceiling})
        FROM words CROSS JOIN passages ON number = words.rowid
        WHERE words MATCH ? AND {selection.condition}""",
        (term.match, *selection.values),
    ).fetchall()


def _rarity(holding: int, among: int) -> float:
    return log(1 + (among - holding + 0.5) / (holding + 0.5))


def _pattern(text: str) -> str:
    """Brackets are common in the names of files, so only * and ? are wild."""
    return text.replace("[", "[[]")
