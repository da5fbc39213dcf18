"""Which passages a search may look at."""

import sqlite3
from collections.abc import Collection
from typing import NamedTuple

from pipeline.base.text import encodable
from pipeline.search.hits import Filters
from pipeline.views.index.database import slots

# Each path between slashes, so that a pattern can ask for whole parts of it.
_PATHS = "'/' || replace(replace(files, '\\', '/'), char(10), '/' || char(10) || '/') || '/'"


class Selection(NamedTuple):
    """A condition on the `passages` table."""

    condition: str
    values: tuple[str | int, ...]

    def narrowed(self, condition: str, *values: str | int) -> "Selection":
        return Selection(f"{self.condition} AND {condition}", self.values + values)

    def numbers(self, connection: sqlite3.Connection) -> list[int]:
        query = f"SELECT number FROM passages WHERE {self.condition}"
        return [number for (number,) in connection.execute(query, self.values)]

    def stamps(self, connection: sqlite3.Connection) -> dict[str, str]:
        """Those of the selected sessions' files, by key."""
        keys = f"SELECT key FROM passages WHERE {self.condition}"
        query = f"SELECT key, stamp FROM sources WHERE key IN ({keys})"
        return dict(connection.execute(query, self.values))

    def is_empty(self, connection: sqlite3.Connection) -> bool:
        query = f"SELECT 1 FROM passages WHERE {self.condition} LIMIT 1"
        return not connection.execute(query, self.values).fetchone()


def select(projects: Collection[str]) -> Selection:
    return Selection(f"project IN {slots(projects)}", tuple(projects))


def filtered(connection: sqlite3.Connection, whole: Selection, filters: Filters) -> Selection:
    """A name is taken as a part of others only where nothing has it whole."""

    def first_met(condition: str, *patterns: str) -> tuple[str, str]:
        met = (
            each for each in patterns if not whole.narrowed(condition, each).is_empty(connection)
        )
        return condition, next(met, patterns[0])

    host, since, until, branch, file = map(encodable, filters)
    conditions = []
    if host:
        conditions.append(("instr(key, ?) = 1", f"{host}/"))
    if since:
        conditions.append(("time >= ?", since))
    if until:
        conditions.append(("time < ?", until))
    if branch:
        name = _pattern(branch)
        conditions.append(first_met("lower(branch) GLOB lower(?)", name, *_as_part(name)))
    if file:
        name = _pattern(file.replace("\\", "/").removeprefix("./").strip("/"))
        condition = f"lower({_PATHS}) GLOB lower(?)"
        conditions.append(first_met(condition, f"*/{name}/*", *_as_part(name)))
    selection = whole
    for condition, value in conditions:
        selection = selection.narrowed(condition, value)
    return selection


def _pattern(text: str) -> str:
    """Brackets are common in the names of files, so only * and ? are wild."""
    return text.replace("[", "[[]")


def _as_part(pattern: str) -> list[str]:
    """Whoever writes a wildcard has said where the rest may be."""
    return [] if "*" in pattern else [f"*{pattern}*"]
