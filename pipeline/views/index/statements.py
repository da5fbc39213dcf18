"""The statements that indexing prepared for briefs, and reading them back."""

import sqlite3
from collections.abc import Collection
from typing import Literal, NamedTuple, get_args

from pipeline.views.index.database import slots

TRUNKS = ("", "main", "master", "trunk", "develop", "HEAD")  # where unrelated work meets

Kind = Literal[
    "topic",
    "vague",  # a topic that says little by itself, such as a question without its answer
    "errand",  # a topic where only chores or a review were asked for
    "scripted",  # a topic that a program gave, in a run of one prompt
    "outcome",
    "files",
    "unfinished",
    "plan",
    "choice",
    # The rest of a chat's working state:
    "request",
    "order",
    "refusal",
    "edited",
    "check",
    "answer",
    # What its commands teach:
    "pitfall",  # without a text where it met an error, and found no remedy
    "test",  # a command that it ran cleanly
    "lint",
]
WORK: tuple[Kind, ...] = ("topic", "vague")
BY_HAND: tuple[Kind, ...] = (*WORK, "errand")
HEADS: tuple[Kind, ...] = (*BY_HAND, "scripted")
DETAILS: tuple[Kind, ...] = ("unfinished", "outcome", "files")
DECISIONS: tuple[Kind, ...] = ("plan", "choice")
ACTIVITY: tuple[Kind, ...] = ("refusal", "check", "pitfall", "test", "lint")


class Statement(NamedTuple):
    kind: Kind
    position: int
    identity: str
    time: str  # on a card, that of the last exchange on its branch
    branch: str
    text: str
    place: str  # in its session: the end of its handle
    subject: str = ""  # what it has in common with other sessions' statements of the same thing
    key: str = ""  # the session's key and id, once it is stored
    id: str = ""


class Statements(NamedTuple):
    """Those of some projects."""

    connection: sqlite3.Connection
    projects: Collection[str]

    def latest(
        self, kinds: Collection[Kind], limit: int, branch: str | None = None
    ) -> list[Statement]:
        condition, values = ("1", []) if branch is None else ("branch = ?", [branch])
        return self._where(f"kind IN {slots(kinds)} AND {condition}", [*kinds, *values], limit)

    def of_session(self, key: str, kinds: Collection[Kind] = get_args(Kind)) -> list[Statement]:
        # The plus keeps SQLite to the index of sessions.
        return self._where(f"statements.key = ? AND +kind IN {slots(kinds)}", [key, *kinds], -1)

    def after(self, earlier: Statement, kinds: Collection[Kind], limit: int) -> list[Statement]:
        """Other sessions' next ones on its branch."""
        condition = f"kind IN {slots(kinds)} AND time > ? AND branch = ? AND key != ?"
        values = [*kinds, earlier.time, earlier.branch, earlier.key]
        return self._where(condition, values, limit, order="ASC")

    def goes_on_in_a_fork(self, last: Statement) -> bool:
        """Whether another session has a copy of its exchange, and more after that."""
        query = f"""SELECT 1 FROM sessions CROSS JOIN passages USING (key)
            WHERE sessions.project IN {slots(self.projects)} AND key != ? AND started <= ?
            AND updated >= ? AND identity = ? AND exchanges > position + 1"""
        values = [*self.projects, last.key, last.time, last.time, last.identity]
        return self.connection.execute(query, values).fetchone() is not None

    def branches(self) -> list[str]:
        """Those with a card, the latest first."""
        query = f"""SELECT branch FROM statements
            WHERE project IN {slots(self.projects)} AND kind IN {slots(HEADS)}
            GROUP BY branch ORDER BY max(time) DESC"""
        return [branch for (branch,) in self.connection.execute(query, [*self.projects, *HEADS])]

    def last_chat(self, now: str) -> str:
        """When it ended. One that a wrong clock put in the future does not count."""
        query = f"""SELECT max(updated) FROM sessions
            WHERE project IN {slots(self.projects)} AND updated <= ?"""
        return self.connection.execute(query, [*self.projects, now]).fetchone()[0] or now

    def count_sessions(self) -> int:
        query = f"SELECT count(*) FROM sessions WHERE project IN {slots(self.projects)}"
        return int(self.connection.execute(query, [*self.projects]).fetchone()[0])

    def _where(
        self, condition: str, values: list[str], limit: int, order: str = "DESC"
    ) -> list[Statement]:
        rows = self.connection.execute(
            f"""SELECT kind, position, identity, time, branch, text, place, subject, key, id
            FROM statements CROSS JOIN sessions USING (key)
            WHERE statements.project IN {slots(self.projects)} AND {condition}
            ORDER BY time {order}, position {order} LIMIT ?""",
            [*self.projects, *values, limit],
        )
        return list(map(Statement._make, rows))
