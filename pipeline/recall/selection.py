"""Which passages a search may look at, as a condition on the `passages` table."""

import sqlite3
from collections.abc import Collection
from typing import NamedTuple

from pipeline.recall.database import slots
from pipeline.recall.hits import Filters


class Selection(NamedTuple):
    condition: str
    values: tuple[str | int, ...]

    def narrowed(self, condition: str, *values: str | int) -> "Selection":
        return Selection(f"{self.condition} AND {condition}", self.values + values)

    def numbers(self, connection: sqlite3.Connection) -> list[int]:
        query = f"SELECT number FROM passages WHERE {self.condition}"
        return [number for (number,) in connection.execute(query, self.values)]


def select(projects: Collection[str], filters: Filters | None = None) -> Selection:
    selection = Selection(f"project IN {slots(projects)}", tuple(projects))
    host, since, until, branch, file = map(storable, filters or Filters())
    if host:
        selection = selection.narrowed("instr(key, ?) = 1", f"{host}/")
    if since:
        selection = selection.narrowed("time >= ?", since)
    if until:
        selection = selection.narrowed("time < ?", until)
    if branch:
        selection = selection.narrowed("branch GLOB ?", _pattern(branch))
    if file:
        # Each path is put between slashes, so that only whole parts of it can match.
        paths = "'/' || replace(replace(files, '\\', '/'), char(10), '/' || char(10) || '/') || '/'"
        wanted = _pattern(file.replace("\\", "/").removeprefix("./").strip("/"))
        selection = selection.narrowed(f"lower({paths}) GLOB lower(?)", f"*/{wanted}/*")
    return selection


def storable(text: str) -> str:
    """An argument that was not valid UTF-8 holds surrogates, which SQLite refuses."""
    return text.encode(errors="replace").decode()


def _pattern(text: str) -> str:
    """Brackets are common in the names of files, so only * and ? are wild."""
    return text.replace("[", "[[]")
