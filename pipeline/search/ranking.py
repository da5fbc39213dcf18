"""Scoring passages for a query: BM25 for the passage, and for its session as a whole.

Each term is looked up by itself. That lets its rarity be measured among the passages being
searched (a project's own name is rare elsewhere, and says nothing within it), and tells how much
of the query each passage holds.
"""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby
from math import log
from typing import NamedTuple

from pipeline.search.query import Term, session_ids_in
from pipeline.search.selection import Selection
from pipeline.views.index.passages import WEIGHTS

DATE_WEIGHT = 3
LEAST_STRENGTH = 0.6  # of a term in a session, however long: one exchange can be about it
SATURATION, LENGTH_PENALTY = 1.2, 0.75  # BM25's k1 and b, as FTS5 has them


class Ranking(NamedTuple):
    scores: dict[int, float]  # by passage number
    sessions: dict[int, str]  # the key of each of those passages
    rarity: dict[Term, float]  # weighted, and highest for a term that nothing holds
    holders: dict[Term, set[int]]
    searched: int = 0  # passages
    dated: Mapping[int, int] = {}  # for a passage, how many of the query's dates it is from

    def terms_in(self, number: int) -> dict[Term, float]:
        """The terms that a passage holds, with their rarity."""
        return {term: self.rarity[term] for term, some in self.holders.items() if number in some}


def rank(
    connection: sqlite3.Connection,
    terms: Iterable[Term],
    selection: Selection,
    dates: Iterable[str] = (),
) -> Ranking:
    """`dates` are patterns. They lift passages of those days, but find none by themselves."""
    sizes = _session_sizes(connection, selection)
    searched = sum(sizes.values())
    ranking = Ranking(defaultdict(float), {}, {}, {}, searched)
    session_scores: dict[str, float] = defaultdict(float)
    for term in terms:
        found = _occurrences(connection, term, selection)
        rarity = ranking.rarity[term] = term.weight * rarity_of(len(found), searched)
        ranking.holders[term] = {number for number, _, _ in found}
        in_sessions: dict[str, float] = defaultdict(float)
        for number, key, strength in found:
            ranking.scores[number] += rarity * strength
            ranking.sessions[number] = key
            in_sessions[key] += strength
        rarity = term.weight * rarity_of(len(in_sessions), len(sizes))
        for key, count in in_sessions.items():
            session_scores[key] += rarity * _saturated(count, sizes[key] * len(sizes) / searched)
    for number, key in ranking.sessions.items():
        ranking.scores[number] += session_scores[key]
    dated: Counter[int] = Counter()
    for pattern in dates:
        then = selection.narrowed("date(time, 'localtime') GLOB ?", pattern).numbers(connection)
        for number in ranking.scores.keys() & then:
            ranking.scores[number] += DATE_WEIGHT * rarity_of(len(then), searched)
            dated[number] += 1
    return ranking._replace(dated=dated)


def with_named_sessions(
    connection: sqlite3.Connection, ranking: Ranking, query: str, selection: Selection
) -> Ranking:
    """A session whose id, or the start of it, is in the query comes before all others."""
    scores, sessions = dict(ranking.scores), dict(ranking.sessions)
    lead = max(scores.values(), default=0) + 1
    for start in session_ids_in(query):
        named = selection.narrowed(
            "key IN (SELECT key FROM sessions WHERE instr(lower(id), ?) = 1)", start
        )
        rows = f"SELECT key, number FROM passages WHERE {named.condition} ORDER BY key, number"
        for key, passages in groupby(connection.execute(rows, named.values), lambda row: row[0]):
            best = max((number for _, number in passages), key=lambda n: ranking.scores.get(n, 0))
            scores[best], sessions[best] = ranking.scores.get(best, 0) + lead, key
    return ranking._replace(scores=scores, sessions=sessions)


def latest(connection: sqlite3.Connection, selection: Selection, text: Term | None) -> Ranking:
    """For a query without words, such as `=>`: the passages that hold it, the last one first."""
    if text:
        selection = selection.narrowed(
            "EXISTS (SELECT 1 FROM words WHERE words.rowid = number"
            " AND instr(prompt || answer || notes || aside || labels || activity, ?))",
            text.text,
        )
    query = f"SELECT number, key FROM passages WHERE {selection.condition} ORDER BY time DESC"
    sessions = dict(connection.execute(query, selection.values))
    scores = {number: 1 / place for place, number in enumerate(sessions, 1)}
    return Ranking(scores, sessions, {text: 1} if text else {}, {text: {*scores}} if text else {})


def rarity_of(holding: int, among: int) -> float:
    return log(1 + (among - holding + 0.5) / (holding + 0.5))


def _saturated(count: float, relative_length: float) -> float:
    """Sessions differ in length a hundredfold, which plain BM25 would let decide everything."""
    length = 1 - LENGTH_PENALTY + LENGTH_PENALTY * max(relative_length, 1)
    strength = count * (SATURATION + 1) / (count + SATURATION * length)
    return max(strength, LEAST_STRENGTH * min(count, 1))


def _session_sizes(connection: sqlite3.Connection, selection: Selection) -> dict[str, int]:
    query = f"SELECT key, count(*) FROM passages WHERE {selection.condition} GROUP BY project, key"
    return dict(connection.execute(query, selection.values))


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
