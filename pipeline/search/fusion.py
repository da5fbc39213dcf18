"""What is found by meaning, fused with what the keywords found."""

import re
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pipeline.search import foreign, relevance
from pipeline.search.hits import Filters, Hit
from pipeline.search.ranking import Ranking
from pipeline.search.relevance import LEAST_SIMILARITY, Near
from pipeline.search.selection import Selection
from pipeline.views.palace.search import Drawer

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Blend(NamedTuple):
    neighbours: int
    share: float  # what the nearest adds to a score, where a full match of keywords gives 1


OF_VECTORS, OF_DRAWERS = Blend(200, 0.6), Blend(50, 0.3)
LEAST_OVERLAP = 0.5  # of a drawer's words, that the exchange must still hold


class Meaning(NamedTuple):
    vector: "NDArray[np.float32] | None" = None  # the query's, if our own vectors are to answer
    ours: Sequence[Drawer] = ()  # or else these do
    others: Sequence[foreign.Found] = ()
    behind: Collection[str] = ()  # keys of sessions that meaning cannot vouch for yet
    notice: str = ""

    def near(self, connection: sqlite3.Connection, selection: Selection) -> Near:
        if self.vector is None:
            return _passages_of(connection, self.ours, selection)
        from pipeline.search import nearest  # loads numpy

        return nearest.passages(connection, self.vector, selection, OF_VECTORS.neighbours)

    def is_answered(self, ranking: Ranking, near: Near, corrected: Collection[str]) -> bool:
        if self.vector is None:  # another embedder's similarities have another scale
            is_near = any(similarity >= LEAST_SIMILARITY for similarity in near.values())
            return is_near or relevance.by_keywords(ranking, corrected)
        if relevance.by_both(ranking, corrected, near):
            return True
        best = max(ranking.scores, key=ranking.scores.__getitem__, default=0)
        is_behind = ranking.sessions.get(best) in self.behind
        return is_behind and relevance.by_keywords(ranking, corrected)

    def fused(self, ranking: Ranking, near: Near, filters: Filters) -> tuple[Ranking, list[Hit]]:
        """The ranking with meaning in it, and the drawers that are not ours on the same scale."""
        blend = OF_DRAWERS if self.vector is None else OF_VECTORS
        similarities = [drawer.similarity for drawer in self.ours] or list(near.values())
        is_full = len(similarities) + len(self.others) >= blend.neighbours
        # Only a full answer shows how near a text is when it has nothing to do with the query.
        others = [drawer.similarity for drawer in self.others]
        floor = min(similarities or others) if is_full else 0.0
        if not (similarities := similarities + others):
            return ranking, []
        # Where the keywords found only a stray word of the query, meaning must be able to win.
        whole_query = sum(rarity for term, rarity in ranking.rarity.items() if not term.is_bonus)
        best = max(whole_query, *ranking.scores.values(), 0.01)
        scale = blend.share * best / max(max(similarities) - floor, 0.01)
        scores, sessions = dict(ranking.scores), dict(ranking.sessions)
        for number, key in sessions.items():
            if key in self.behind:
                scores[number] *= 1 + blend.share
        for (number, key), similarity in near.items():
            is_wanted = number in scores or similarity >= LEAST_SIMILARITY
            if is_wanted and not (number in scores and key in self.behind):
                scores[number] = scores.get(number, 0) + scale * max(similarity - floor, 0)
                sessions[number] = key
        drawers = [
            hit._replace(score=hit.score * best + scale * max(similarity - floor, 0))
            for hit, similarity in foreign.hits(self.others, ranking.rarity, filters)
            if hit.score >= relevance.LEAST_SHARE or similarity >= LEAST_SIMILARITY
        ]
        return ranking._replace(scores=scores, sessions=sessions), drawers


def _passages_of(
    connection: sqlite3.Connection, drawers: Sequence[Drawer], selection: Selection
) -> Near:
    """As `nearest.passages`. A drawer only points at one: its own text is never shown."""
    found: dict[tuple[int, str], float] = {}
    for drawer in sorted(drawers, key=lambda drawer: -drawer.similarity):
        overlap, number = max(_overlaps(connection, drawer, selection), default=(0, 0))
        if overlap >= LEAST_OVERLAP:
            found.setdefault((number, drawer.session), drawer.similarity)
    return found


def _overlaps(
    connection: sqlite3.Connection, drawer: Drawer, selection: Selection
) -> Iterator[tuple[float, int]]:
    wanted = _words(drawer.text.partition("[session ")[0])  # without the segment's last line
    segment = selection.narrowed(
        "key = ? AND position >= ? AND position < ?",
        *(drawer.session, drawer.exchanges.start, drawer.exchanges.stop),
    )
    for number, *texts in connection.execute(
        f"""SELECT number, words.* FROM passages CROSS JOIN words ON words.rowid = number
        WHERE {segment.condition}""",
        segment.values,
    ):
        yield len(wanted & _words(" ".join(texts))) / max(len(wanted), 1), number


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
