"""The statements that indexing prepared for briefs, and reading them back."""

import sqlite3
from collections.abc import Collection
from typing import Literal, NamedTuple

from pipeline.views.index.database import slots

TRUNKS = ("", "main", "master", "trunk", "develop", "HEAD")  # where unrelated work meets

Kind = Literal[
    "topic",
    "vague",  # a topic that says little by itself, such as a question without its answer
    "errand",  # a topic where only chores or a review were asked for
    "outcome",
    "files",
    "unfinished",
    "plan",
    "choice",
    "request",
]
WORK: tuple[Kind, ...] = ("topic", "vague")
HEADS: tuple[Kind, ...] = (*WORK, "errand")
DETAILS: tuple[Kind, ...] = ("unfinished", "outcome", "files")
DECISIONS: tuple[Kind, ...] = ("plan", "choice")


class Statement(NamedTuple):
    kind: Kind
    position: int
    identity: str
    time: str  # on a card, that of the last exchange on its branch
    branch: str
    text: str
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

    def of_session(self, key: str) -> list[Statement]:
        return self._where("statements.key = ?", [key], limit=-1)

    def details(self, head: Statement) -> list[Statement]:
        found = {s.kind: s for s in self.of_session(head.key) if s.branch == head.branch}
        return [found[kind] for kind in DETAILS if kind in found]

    def branches(self) -> list[str]:
        """The latest first."""
        query = f"""SELECT branch FROM statements WHERE project IN {slots(self.projects)}
            GROUP BY branch ORDER BY max(time) DESC"""
        return [branch for (branch,) in self.connection.execute(query, [*self.projects])]

    def count_sessions(self) -> int:
        query = f"SELECT count(*) FROM sessions WHERE project IN {slots(self.projects)}"
        return int(self.connection.execute(query, [*self.projects]).fetchone()[0])

    def _where(self, condition: str, values: list[str], limit: int) -> list[Statement]:
        rows = self.connection.execute(
            f"""SELECT kind, position, identity, time, branch, text, key, id
            FROM statements CROSS JOIN sessions USING (key)
            WHERE statements.project IN {slots(self.projects)} AND {condition}
            ORDER BY time DESC, position DESC LIMIT ?""",
            [*self.projects, *values, limit],
        )
        return list(map(Statement._make, rows))
