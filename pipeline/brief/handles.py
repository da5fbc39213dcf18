"""The lines of briefs by their handles: which one the person means, and which are hidden."""

import re
import sqlite3
from contextlib import suppress
from typing import get_args

from pipeline.archive import store
from pipeline.base.errors import UserError
from pipeline.brief import pins
from pipeline.learnings.stored import learnings_for
from pipeline.privacy.scope import Scope, visible_projects
from pipeline.search import catalog
from pipeline.views import index
from pipeline.views.index.statements import (
    ACTIVITY,
    DECISIONS,
    DETAILS,
    HEADS,
    Kind,
    Statement,
    Statements,
)


def find(wanted: str, scope: Scope) -> str:
    """The handle for a handle, a session, a learning's id, or words that only one line has."""
    wanted = wanted.strip()
    if wanted in pins.read().states:
        return wanted

    def read(connection: sqlite3.Connection) -> list[Statement]:
        statements = Statements(connection, visible_projects(scope))
        hidden_kinds = () if scope.settings.activity else ACTIVITY
        return statements.latest([k for k in get_args(Kind) if k not in hidden_kinds], limit=-1)

    statements = index.consult(read)
    learned = [(pins.handle_of_learning(each.id), each.wording()) for each in learnings_for(scope)]
    known = {*map(pins.handle_of, statements), *dict(learned)}
    if named := known & {wanted, pins.handle_of_learning(wanted)}:
        return named.pop()
    session, line = re.split(r"(?=:[a-z]+(?::\d+){0,2}$)|$", wanted, maxsplit=1)
    with suppress(UserError):
        handle = store.find(session.strip("[]")).key + line
        if not line:
            return handle
        if meant := _meant_by(handle, statements, scope.branch()):
            return meant
    # Many sessions state one pitfall or command, and any of their handles stands for all.
    shared = {each.text: each for each in statements if each.kind in ("pitfall", "test", "lint")}
    told = [each for each in statements if each.kind in (*HEADS, *DETAILS, *DECISIONS)]
    lines = [(pins.handle_of(each), each.text) for each in (*told, *shared.values())]
    return _by_words(wanted, lines + learned)


def _meant_by(handle: str, statements: list[Statement], branch: str) -> str:
    """The one line that a short handle stands for, here or anywhere; else itself, if any."""
    lines = [each for each in statements if handle in pins.starts_of(pins.handle_of(each))]
    here = [each for each in lines if each.branch == branch] or lines
    if len(here) == 1:
        return pins.handle_of(here[0])
    # A line that was listed before its chat went on.
    wider = handle.rpartition(":")[0] + ":" if handle.count(":") == 3 else handle
    is_known = lines or any(pins.handle_of(each).startswith(wider) for each in statements)
    return handle if is_known or handle in pins.read().states else ""


def hidden(scope: Scope) -> dict[str, str]:
    """The text of each line that is hidden in this project."""
    corrections, projects = pins.read(), visible_projects(scope)
    texts = {pins.handle_of_learning(each.id): each.wording() for each in learnings_for(scope)}
    listed = catalog.Catalog().entries(corrections.sessions("hidden"))
    entries = [each for each in listed if each.project in projects]

    def read(connection: sqlite3.Connection) -> list[Statement]:
        statements = Statements(connection, projects)
        found = (each for entry in entries for each in statements.of_session(entry.key))
        return [each for each in found if scope.settings.activity or each.kind not in ACTIVITY]

    for each in index.consult(read) if entries else ():
        texts |= dict.fromkeys(pins.starts_of(pins.handle_of(each)), each.text)
    texts |= {entry.key: f"All of “{entry.title}”" for entry in entries}
    return {h: text for h, text in texts.items() if corrections.states.get(h) == "hidden"}


def _by_words(words: str, texts: list[tuple[str, str]]) -> str:
    matches = list({h: None for h, text in texts if words and words.casefold() in text.casefold()})
    if len(matches) == 1:
        return matches[0]
    sessions = {handle.partition(":")[0] for handle in matches}
    if len(sessions) == 1 and sessions != {"learning"}:
        return sessions.pop()
    problem = (
        f"{len(matches)} lines have those words, such as {', '.join(matches[:3])}."
        if matches
        else "No one session, learning or line of this project matches that."
    )
    raise UserError(
        f"{problem} `palace-keeper brief --handles` lists the lines, "
        "and `palace-keeper remember` adds a new one."
    )
