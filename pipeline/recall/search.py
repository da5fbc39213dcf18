"""`recall`: the best hits for a query, from the index, the learnings and the palace."""

from pipeline.recall import exchanges, index, ranking
from pipeline.recall.hits import Filters, Hit, Results
from pipeline.recall.query import terms_of
from pipeline.scope import Scope, visible_projects

__all__ = ["Filters", "Hit", "Results", "recall"]


def recall(
    query: str,
    scope: Scope | None,
    *,
    limit: int = 10,
    all_projects: bool = False,
    keywords: bool = False,
    filters: Filters | None = None,
) -> Results:
    """Search what this project may see. Without a project, all that are not isolated."""
    from pipeline.scope import known_scopes

    filters = filters or Filters()
    if scope is None:
        scope, all_projects = known_scopes()["unassigned"], True
    selection = ranking.select(visible_projects(scope, all_projects=all_projects), filters)
    terms = terms_of(query)

    def read(connection):  # type: ignore[no-untyped-def]
        ranked = ranking.rank(connection, terms, selection)
        return exchanges.best(connection, ranked, limit)

    return Results(index.consult(read))
