"""`recall`: the best hits for a query, from the index, vectors, learnings and palace."""

import sqlite3
from typing import NamedTuple

from pipeline.base import dates
from pipeline.base.errors import UserError, describe
from pipeline.base.text import encodable
from pipeline.model.project import UNASSIGNED
from pipeline.privacy.scope import Scope, known_scopes, visible_projects
from pipeline.search import exchanges, learnings, misspelling, outdated, ranking, relevance
from pipeline.search.hits import Filters, Hit, Results
from pipeline.search.query import Term, is_only_ids, terms_of
from pipeline.search.selection import Selection, filtered, select
from pipeline.views import index


class Plan(NamedTuple):
    """What is searched for, and where."""

    query: str  # with its spelling corrected
    corrections: dict[str, str]
    selection: Selection
    stamps: dict[str, str]  # of the selected sessions, if meaning is to be consulted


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
    whole = select(projects) if with_sensitive else select(projects).narrowed("NOT is_sensitive")
    whole = whole if query and scope.settings.activity else whole.narrowed("NOT is_activity")
    notices, saved = [], []
    try:
        saved = learnings.visible(scope, projects)
    except (UserError, OSError) as error:
        notices.append(f"Learnings were not searched. {describe(error)}")

    def make_plan(connection: sqlite3.Connection) -> Plan:
        wordings = (each.learning.wording() for each in saved)
        corrections = misspelling.corrections(connection, query, whole, elsewhere=wordings)
        selection = filtered(connection, whole, filters)
        stamps = {} if keywords else selection.stamps(connection)
        return Plan(misspelling.applied(query, corrections), corrections, selection, stamps)

    plan = index.consult(make_plan)
    terms, meaning = misspelling.or_as_typed(terms_of(plan.query), plan.corrections), None
    if terms and not (keywords or is_only_ids(query)):
        from pipeline.search import semantic  # loads the palace's client and the scrub rules

        question = semantic.Question(plan.query, scope, all_projects, limit, plan.stamps)
        meaning = semantic.consult(question)
        notices.append(meaning.notice)

    def read(connection: sqlite3.Connection) -> tuple[ranking.Ranking, list[Hit]]:
        ranked = _by_keywords(connection, plan.query, terms, plan.selection)
        others: list[Hit] = []
        corrected = plan.corrections.values()
        if meaning:
            near = meaning.near(connection, plan.selection)
            is_answered = meaning.is_answered(ranked, near, corrected)
            ranked, others = meaning.fused(ranked, near, filters)
        else:
            is_answered = not terms or relevance.by_keywords(ranked, corrected)
        ranked = ranked if is_answered else ranked._replace(scores={})
        ranked = ranking.with_named_sessions(connection, ranked, query, plan.selection)
        hits = exchanges.best(connection, ranked, limit) + others
        return ranked, sorted(hits, key=lambda hit: -hit.score)

    ranked, hits = index.consult(read, has_caught_up=True)
    hits = outdated.marked(learnings.joined_to(hits, saved, ranked, filters)[:limit], saved, scope)
    if hits:
        notices.insert(0, misspelling.notice(plan.corrections))
    elif limit and any(ranked.holders.values()):
        notices.insert(0, "Only stray words match. Ask with fewer to see those.")
    return Results(hits, " ".join(filter(None, notices)))


def _by_keywords(
    connection: sqlite3.Connection, query: str, terms: list[Term], selection: Selection
) -> ranking.Ranking:
    if terms:
        return ranking.rank(connection, terms, selection, dates.mentioned(query))
    return ranking.latest(connection, selection, Term("", query) if query else None)
