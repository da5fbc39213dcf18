"""The words by which a query matches some texts, so that a reader can be shown them."""

from collections.abc import Collection, Sequence

from pipeline.base.text import encodable
from pipeline.search import excerpts, misspelling
from pipeline.search.query import terms_of
from pipeline.search.selection import select
from pipeline.views import index


def words_in(texts: Sequence[str], query: str, projects: Collection[str]) -> set[str]:
    """As they are written there. The query's spelling is corrected as in these projects."""
    query = encodable(query)
    corrected = index.consult(lambda db: misspelling.corrections(db, query, select(projects), ()))
    found = excerpts.in_unindexed(texts, terms_of(misspelling.applied(query, corrected)))
    return {each.text[start:end] for each in found for start, end, _ in each.matches}
