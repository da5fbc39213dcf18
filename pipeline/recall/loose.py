"""Searching a few texts that are not in the index, such as learnings, as if they were."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing

from pipeline.recall import database, excerpts
from pipeline.recall.excerpts import Excerpt
from pipeline.recall.passages import with_extras, without_codes
from pipeline.recall.query import Term


def matched(texts: Sequence[str], terms: Sequence[Term]) -> list[Excerpt]:
    """Each text, whole, with the places of the terms."""
    if not texts:
        return []
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(database.WORDS)
        connection.executemany(
            "INSERT INTO words (rowid, prompt, answer, notes, aside, labels)"
            " VALUES (?, '', ?, '', '', '')",
            enumerate(with_extras(without_codes(text)) for text in texts),
        )
        lookup = "SELECT rowid FROM words WHERE words MATCH ?"
        holders = {term: {n for (n,) in connection.execute(lookup, [term.match])} for term in terms}
        return [
            excerpts.read(connection, n, (term for term in terms if n in holders[term]))["answer"]
            for n in range(len(texts))
        ]
