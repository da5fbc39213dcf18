"""What the palace finds by meaning, fused with what the keywords found."""

import re
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pipeline.base.errors import UserError, describe
from pipeline.base.terminal import counted
from pipeline.privacy.scope import Scope
from pipeline.search import foreign
from pipeline.search.hits import Filters, Hit
from pipeline.search.ranking import Ranking, Selection
from pipeline.views.palace import record
from pipeline.views.palace import search as palace
from pipeline.views.palace.search import Drawer

DRAWERS = 50
MEANING_SHARE = (
    0.3  # the nearest drawer adds this to a score, where a full match of keywords gives 1
)
LEAST_SIMILARITY = 0.25  # the palace always answers; below this, only to second the keywords
LEAST_OVERLAP = 0.5  # of a drawer's words, that the exchange must still hold


class Meaning(NamedTuple):
    ours: Sequence[Drawer] = ()
    others: Sequence[foreign.Found] = ()
    unfiled: Collection[str] = ()  # keys of sessions that the palace cannot vouch for yet
    notice: str = ""

    def fused(
        self,
        connection: sqlite3.Connection,
        ranking: Ranking,
        selection: Selection,
        filters: Filters,
    ) -> tuple[Ranking, list[Hit]]:
        """The ranking with meaning in it, and the drawers that are not ours on the same scale."""
        similarities = [d.similarity for d in self.ours] + [d.similarity for d in self.others]
        if not similarities:
            return ranking, []
        # Where the keywords found only a stray word of the query, meaning must be able to win.
        whole_query = sum(rarity for term, rarity in ranking.rarity.items() if not term.is_bonus)
        best = max(whole_query, *ranking.scores.values(), 0.01)
        # Only a full answer shows how near a drawer is when it has nothing to do with the query.
        floor = min(similarities) if len(similarities) >= DRAWERS else 0.0
        scale = MEANING_SHARE * best / max(max(similarities) - floor, 0.01)
        scores, sessions = dict(ranking.scores), dict(ranking.sessions)
        for number, key in sessions.items():
            if key in self.unfiled:
                scores[number] *= 1 + MEANING_SHARE
        for number, drawer in _passages_of(connection, self.ours, selection).items():
            is_wanted = number in scores or drawer.similarity >= LEAST_SIMILARITY
            if is_wanted and not (number in scores and drawer.session in self.unfiled):
                scores[number] = scores.get(number, 0) + scale * max(drawer.similarity - floor, 0)
                sessions[number] = drawer.session
        others = [
            hit._replace(score=hit.score * best + scale * max(similarity - floor, 0))
            for hit, similarity in foreign.hits(self.others, ranking.rarity, filters)
            if hit.score or similarity >= LEAST_SIMILARITY
        ]
        return ranking._replace(scores=scores, sessions=sessions), others


def consult(query: str, scope: Scope, *, all_projects: bool, limit: int) -> Meaning:
    """Ask the palace, and meanwhile the team's. Whatever goes wrong there becomes a notice."""
    if not scope.settings.team:
        return _consult_own(query, scope, all_projects, limit)
    from concurrent.futures import ThreadPoolExecutor

    from pipeline.search import team

    with ThreadPoolExecutor() as pool:
        theirs = pool.submit(team.search, query, scope, all_projects=all_projects)
        own = _consult_own(query, scope, all_projects, limit)
    try:
        return own._replace(others=[*own.others, *theirs.result()])
    except Exception as error:  # whatever others put on the server, one's own hits still come
        notice = f"{own.notice} The team's memory was not searched. {describe(error)}"
        return own._replace(notice=notice.strip())


def _consult_own(query: str, scope: Scope, all_projects: bool, limit: int) -> Meaning:
    wing = None if all_projects else scope.wing
    try:
        drawers = palace.search(
            query, scope.settings, wing=wing, limit=max(DRAWERS, min(limit, 100))
        )
        unfiled = set(record.unfiled(scope.settings))
        others = foreign.admitted([drawer for drawer in drawers if not drawer.session], scope)
    except (UserError, OSError) as error:
        return Meaning(notice=f"Searched by keywords only. {describe(error)}")
    behind = (
        f"The palace is behind by {counted(len(unfiled), 'session')}, which only keywords can find."
        " `palace-keeper reseed` catches up."
    )
    ours = [drawer for drawer in drawers if drawer.session]
    return Meaning(ours, others, unfiled, behind if unfiled else "")


def _passages_of(
    connection: sqlite3.Connection, drawers: Sequence[Drawer], selection: Selection
) -> dict[int, Drawer]:
    """The nearest drawer for each passage. A drawer only points: its text is never shown."""
    found: dict[int, Drawer] = {}
    for drawer in sorted(drawers, key=lambda drawer: -drawer.similarity):
        overlap, number = max(_overlaps(connection, drawer, selection), default=(0, 0))
        if overlap >= LEAST_OVERLAP:
            found.setdefault(number, drawer)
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
