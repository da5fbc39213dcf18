"""Whether what a chat left unfinished, or asked last, is still waiting."""

import sqlite3
from collections.abc import Iterable

from pipeline.archive.projects import ids_of
from pipeline.brief import pins
from pipeline.views import index
from pipeline.views.index import junk
from pipeline.views.index.statements import HEADS, Statement, Statements

LATER_CHATS = 20  # on its branch, among which one may have taken it up


def waiting(projects: Iterable[str]) -> list[Statement]:
    """However old. A line that the person hid waits for nobody."""
    corrections, families = pins.read(), {frozenset(ids_of(each)) for each in projects}

    def read(connection: sqlite3.Connection) -> list[Statement]:
        return [
            each
            for statements in (Statements(connection, ids) for ids in families)
            for each in statements.latest(["unfinished"], limit=-1)
            if corrections.state_of_line(each) != "hidden" and not was_taken_up(statements, each)
        ]

    return index.consult(read) if families else []


def was_taken_up(statements: Statements, left: Statement) -> bool:
    """By a fork that went on from there, or by a later chat on its branch about the same thing."""
    if statements.goes_on_in_a_fork(left):
        return True
    topics = [each for each in statements.of_session(left.key) if each.kind in HEADS]
    subjects = [_stems(each.text) for each in topics if each.branch == left.branch]
    if not left.text.endswith("before an answer."):
        subjects = [_stems(left.text.partition(": ")[2])]
    later = [_stems(each.text) for each in statements.after(left, (*HEADS, "plan"), LATER_CHATS)]
    return any(
        len(old & new) >= max(2, min(len(old), len(new)) / 2) for old in subjects for new in later
    )


def _stems(text: str) -> set[str]:
    return {word[:5] for word in junk.subject_words(text)}
