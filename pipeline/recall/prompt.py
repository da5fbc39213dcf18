"""Recall for a prompt: one older exchange that bears on what was just typed, or nothing."""

import sqlite3
from collections.abc import Collection
from typing import NamedTuple

from pipeline.marking import mark
from pipeline.recall import database, exchanges, ranking
from pipeline.recall.selection import select
from pipeline.recall.query import terms_of
from pipeline.scope import Scope, visible_projects


class Injection(NamedTuple):
    text: str  # already marked
    ids: tuple[str, ...]  # pass these in `given` for the rest of the session


def recall_for_prompt(
    prompt: str, scope: Scope, *, session_key: str, given: Collection[str]
) -> Injection | None:
    selection = select(visible_projects(scope))
    selection = selection.narrowed("NOT is_sensitive AND key != ?", session_key)
    try:
        with database.reading(wait=0.05) as connection:
            ranked = ranking.rank(connection, terms_of(prompt), selection)
            for number, place, _ in exchanges.in_order(connection, ranked):
                held = ranked.terms_in(number)
                if place.identity in given or len(held) < 3:
                    return None
                (hit,) = exchanges.best(connection, ranked, 1)
                return Injection(mark(hit.text), (place.identity,))
    except (database.Unusable, sqlite3.OperationalError):
        pass
    return None
