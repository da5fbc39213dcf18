"""The text that lets another assistant carry on with a chat."""

import sqlite3
from collections.abc import Collection

from pipeline.brief import lineage, pins, state
from pipeline.brief.history import short_id
from pipeline.model.marking import mark
from pipeline.views import index
from pipeline.views.index.statements import HEADS, Statements


def of_session(key: str, project: str, *, with_activity: bool) -> str:
    """The request stands outside the marking, which says that what it holds is no instruction."""
    found = index.consult(lambda connection: Statements(connection, [project]).of_session(key))
    # Whoever names a session wants it, although it is hidden from briefs.
    corrections = pins.Pins({h: how for h, how in pins.read().states.items() if h != key})
    if not (lines := state.lines(found, corrections, with_activity=with_activity)):
        return ""
    more = f"For the whole chat, run `palace-keeper show {short_id(found[0].id)}`."
    told = "\n".join([*(line.text for line in lines), more])
    return f"Carry on with my earlier chat, and keep to what I said in it.\n{mark(told)}"


def last_session(projects: Collection[str], branch: str) -> str:
    """The key of the last one that did some work on this branch, or else on any."""

    def read(connection: sqlite3.Connection) -> str:
        statements = Statements(connection, projects)
        here = lineage.of("", branch, statements.branches()).branch
        heads = statements.latest(HEADS, 1, here) or statements.latest(HEADS, 1)
        return heads[0].key if heads else ""

    return index.consult(read)
