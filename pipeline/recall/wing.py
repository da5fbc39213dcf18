"""What the palace has in the wing of a project with no history of ours, ready for its brief."""

import sqlite3

from pipeline.errors import UserError, describe
from pipeline.files import short_name
from pipeline.recall import prepared
from pipeline.recall.statements import Statements
from pipeline.scope import Scope, visible_projects

DRAWERS, MOST_LINES, LINE_LENGTH = 30, 8, 240


def lines(scope: Scope) -> list[str]:
    ready = prepared.read(_name(scope))
    return ready.lines if ready.stamp == scope.wing else []


def prepare(scope: Scope) -> str:
    """Ask MemPalace, which no hook may wait for. Returns what went wrong, if anything did."""
    from pipeline.recall import index

    def has_history(connection: sqlite3.Connection) -> bool:
        return Statements(connection, visible_projects(scope)).count_sessions() > 0

    try:
        found = [] if scope.settings.excluded or index.consult(has_history) else _from_palace(scope)
    except (UserError, OSError) as error:
        return f"The palace was not read. {describe(error)}"
    if found != lines(scope):
        prepared.write(_name(scope), prepared.Prepared(scope.wing, found))
    return ""


def _from_palace(scope: Scope) -> list[str]:
    from pipeline.palace import search as palace
    from pipeline.recall import dates, foreign, prose

    drawers = palace.latest(scope.settings, wing=scope.wing, limit=DRAWERS)
    found = []
    for drawer in foreign.admitted([each for each in drawers if not each.session], scope):
        text = " ".join(prose.plain(b) for b in prose.blocks(drawer.text) if b != prose.CODE)
        if prose.word_count(text) >= 3:
            found.append(f"- {dates.day_of(drawer.time)} {prose.shortened(text, LINE_LENGTH)}")
    return found[:MOST_LINES]


def _name(scope: Scope) -> str:
    return f"wing-{short_name(scope.project.id.encode(errors='replace'))}"
