"""What the palace has in the wing of a project with no history of ours, ready for its brief."""

import sqlite3

from pipeline.base.errors import UserError, describe
from pipeline.base.files import short_name
from pipeline.privacy.scope import Scope, visible_projects
from pipeline.views import prepared
from pipeline.views.index.statements import Statements

DRAWERS, MOST_LINES, LINE_LENGTH = 30, 8, 240


def lines(scope: Scope) -> list[str]:
    saved = prepared.read(_name(scope))
    return saved.lines if saved.stamp == scope.wing else []


def prepare(scope: Scope) -> str:
    """Ask MemPalace, which no hook may wait for. Returns what went wrong, if anything did."""
    from pipeline.views import index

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
    from pipeline.base import dates
    from pipeline.search import foreign
    from pipeline.views.index import prose
    from pipeline.views.palace import search as palace

    drawers = palace.latest(scope.settings, wing=scope.wing, limit=DRAWERS)
    found = []
    for drawer in foreign.admitted([each for each in drawers if not each.session], scope):
        text = " ".join(prose.plain(b) for b in prose.blocks(drawer.text) if b != prose.CODE)
        if prose.word_count(text) >= 3:
            found.append(f"- {dates.day_of(drawer.time)} {prose.shortened(text, LINE_LENGTH)}")
    return found[:MOST_LINES]


def _name(scope: Scope) -> str:
    return f"wing-{short_name(scope.project.id.encode(errors='replace'))}"
