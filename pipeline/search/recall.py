"""`recall`: the best hits for a query, from the index, the learnings and the palace."""

import sqlite3

from pipeline.base import dates
from pipeline.base.errors import UserError, describe
from pipeline.base.text import encodable
from pipeline.model.project import UNASSIGNED
from pipeline.privacy.scope import Scope, known_scopes, visible_projects
from pipeline.search import exchanges, learnings, ranking
from pipeline.search.hits import Filters, Hit, Results
from pipeline.search.query import Term, terms_of
from pipeline.search.ranking import Selection, select
from pipeline.views import index


def recall(
    query: str,
    scope: Scope | None,
    *,
    limit: int = 10,
    all_projects: bool = False,
    keywords: bool = False,
    filters: Filters | None = None,
    with_sensitive: bool = True,
) -> Results:
    """Search what this project may see; without a project, all that are not isolated.

    `keywords` leaves meaning out. An empty query lists the latest of what the filters allow.
    """
    if scope is None:
        scope, all_projects = known_scopes()[UNASSIGNED], True
    query, filters, limit = encodable(query).strip(), filters or Filters(), max(limit, 0)
    projects = visible_projects(scope, all_projects=all_projects)
    if not projects:
        return Results([], "This project is excluded, so nothing of it is remembered.")
    terms, selection = terms_of(query), select(projects, filters)
    selection = selection if with_sensitive else selection.narrowed("NOT is_sensitive")
    meaning, notices = None, []
    if terms and not keywords:
        from pipeline.search import semantic  # loads the palace's client and the scrub rules

        stamps = index.consult(selection.stamps)
        meaning = semantic.consult(semantic.Question(query, scope, all_projects, limit, stamps))
        notices.append(meaning.notice)

    def read(connection: sqlite3.Connection) -> tuple[ranking.Ranking, list[Hit]]:
        ranked = _by_keywords(connection, query, terms, selection)
        others: list[Hit] = []
        if meaning:
            ranked, others = meaning.fused(connection, ranked, selection, filters)
        hits = exchanges.best(connection, ranked, limit) + others
        return ranked, sorted(hits, key=lambda hit: -hit.score)

    ranked, hits = index.consult(read, has_caught_up=meaning is not None)
    try:
        hits = learnings.joined_to(hits, learnings.visible(scope, projects), ranked, filters)
    except (UserError, OSError) as error:
        notices.append(f"Learnings were not searched. {describe(error)}")
    return Results(hits[:limit], " ".join(filter(None, notices)))


def _by_keywords(
    connection: sqlite3.Connection, query: str, terms: list[Term], selection: Selection
) -> ranking.Ranking:
    if terms:
        return ranking.rank(connection, terms, selection, dates.mentioned(query))
    return ranking.latest(connection, selection, Term("", query) if query else None)
