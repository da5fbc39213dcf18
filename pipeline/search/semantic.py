"""What is found by meaning, fused with what the keywords found.

Our own vectors answer where they can. MemPalace is started only for what it alone holds.
"""

import re
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pipeline.base.errors import UserError, describe
from pipeline.base.terminal import counted
from pipeline.privacy.scope import Scope
from pipeline.search import foreign
from pipeline.search.hits import Filters, Hit
from pipeline.search.query import essence_of
from pipeline.search.ranking import Ranking
from pipeline.search.selection import Selection
from pipeline.views.palace import census, model, record
from pipeline.views.palace import search as palace
from pipeline.views.palace.program import own_palace
from pipeline.views.palace.search import Drawer
from pipeline.views.vectors import database as vectors
from pipeline.views.vectors.chunks import in_words
from pipeline.views.vectors.encoder import Encoder

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Blend(NamedTuple):
    neighbours: int
    share: float  # what the nearest adds to a score, where a full match of keywords gives 1


OF_VECTORS, OF_DRAWERS = Blend(200, 0.6), Blend(50, 0.3)
LEAST_SIMILARITY = 0.25  # something is always nearest; below this, only to second the keywords
LEAST_OVERLAP = 0.5  # of a drawer's words, that the exchange must still hold


class Meaning(NamedTuple):
    vector: "NDArray[np.float32] | None" = None  # the query's, if our own vectors are to answer
    ours: Sequence[Drawer] = ()  # or else these do
    others: Sequence[foreign.Found] = ()
    behind: Collection[str] = ()  # keys of sessions that meaning cannot vouch for yet
    notice: str = ""

    def fused(
        self,
        connection: sqlite3.Connection,
        ranking: Ranking,
        selection: Selection,
        filters: Filters,
    ) -> tuple[Ranking, list[Hit]]:
        """The ranking with meaning in it, and the drawers that are not ours on the same scale."""
        if self.vector is None:
            blend, near = OF_DRAWERS, _passages_of(connection, self.ours, selection)
            similarities = [drawer.similarity for drawer in self.ours]
        else:
            from pipeline.search import nearest  # loads numpy

            blend, keys = OF_VECTORS, selection.stamps(connection)
            near = nearest.passages(connection, self.vector, keys, selection, blend.neighbours)
            similarities = list(near.values())
        similarities += (drawer.similarity for drawer in self.others)
        if not similarities:
            return ranking, []
        # Where the keywords found only a stray word of the query, meaning must be able to win.
        whole_query = sum(rarity for term, rarity in ranking.rarity.items() if not term.is_bonus)
        best = max(whole_query, *ranking.scores.values(), 0.01)
        # Only a full answer shows how near a text is when it has nothing to do with the query.
        floor = min(similarities) if len(similarities) >= blend.neighbours else 0.0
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
        others = [
            hit._replace(score=hit.score * best + scale * max(similarity - floor, 0))
            for hit, similarity in foreign.hits(self.others, ranking.rarity, filters)
            if hit.score or similarity >= LEAST_SIMILARITY
        ]
        return ranking._replace(scores=scores, sessions=sessions), others


class Question(NamedTuple):
    text: str
    scope: Scope
    all_projects: bool
    limit: int
    stamps: Mapping[str, str]  # of the sessions that are searched, by key


def consult(question: Question) -> Meaning:
    """Ask one's own memory, and meanwhile the team's. Whatever goes wrong becomes a notice."""
    if not question.scope.settings.team:
        return _consult_own(question)
    from concurrent.futures import ThreadPoolExecutor

    from pipeline.search import team

    with ThreadPoolExecutor() as pool:
        theirs = pool.submit(
            team.search, question.text, question.scope, all_projects=question.all_projects
        )
        own = _consult_own(question)
    try:
        return own._replace(others=[*own.others, *theirs.result()])
    except Exception as error:  # whatever others put on the server, one's own hits still come
        notice = f"{own.notice} The team's memory was not searched. {describe(error)}"
        return own._replace(notice=notice.strip())


def _consult_own(question: Question) -> Meaning:
    settings, stamps = question.scope.settings, question.stamps
    own = _from_vectors(question)
    try:
        is_complete = own.vector is not None and not own.behind
        unfiled = set() if is_complete else set(record.unfiled(settings, stamps))
        is_ahead = own.vector is None or not unfiled.issuperset(own.behind)
        if not (is_ahead or _holds_others(question)):
            return own
        limit = max(OF_DRAWERS.neighbours, min(question.limit, 100))
        drawers = palace.search(question.text, settings, wing=_wing(question), limit=limit)
        others = foreign.admitted([each for each in drawers if not each.session], question.scope)
    except (UserError, OSError) as error:
        if own.vector is None:
            return Meaning(notice=f"Searched by keywords only. {describe(error)}")
        return own._replace(notice=f"The palace was not searched. {describe(error)}")
    if not is_ahead:
        return own._replace(others=others)
    if own.vector is None and own.notice and not drawers:
        return own
    ours = [drawer for drawer in drawers if drawer.session]
    return Meaning(None, ours, others, unfiled, _notice(unfiled, stamps))


def _from_vectors(question: Question) -> Meaning:
    """Without a vector if they cannot answer."""
    try:
        embedded = vectors.stamps() if model.is_chosen() and not model.is_missing() else {}
        if embedded.keys().isdisjoint(question.stamps):
            return Meaning()
        behind = {key for key, stamp in question.stamps.items() if embedded.get(key) != stamp}
        vector = Encoder().vector(in_words(essence_of(question.text)))
    except (UserError, OSError, sqlite3.Error) as error:
        return Meaning(notice=f"Searched by keywords only. {describe(error)}")
    return Meaning(vector, behind=behind, notice=_notice(behind, question.stamps))


def _holds_others(question: Question) -> bool:
    sources = census.others_sources(own_palace(question.scope.settings), _wing(question))
    return sources is None or not all(map(foreign.is_a_chat_of_ours, sources))


def _wing(question: Question) -> str | None:
    return None if question.all_projects else question.scope.wing


def _notice(behind: Collection[str], searched: Collection[str]) -> str:
    if not behind:
        return ""
    sessions = counted(len(behind), "session")
    lack = f"Search by meaning is behind by {sessions}, which only keywords can find."
    if len(behind) == len(searched):
        lack = f"Searched by keywords only: search by meaning is behind by {sessions}."
    return f"{lack} `palace-keeper reseed` catches up."


def _passages_of(
    connection: sqlite3.Connection, drawers: Sequence[Drawer], selection: Selection
) -> dict[tuple[int, str], float]:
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
