"""Lists and counts of sessions, from the index."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from sqlite3 import Connection
from typing import Any, NamedTuple

from pipeline.search import excerpts
from pipeline.search.hits import Entry, Filters, Origin, Tally
from pipeline.search.selection import filtered, select
from pipeline.views import index
from pipeline.views.index.database import slots

_ENTRY = "key, host, project, title, updated, exchanges"
_BRANCH = """coalesce((SELECT branch FROM passages WHERE passages.key = sessions.key
    ORDER BY position DESC LIMIT 1), '')"""
_SESSIONS_WITH_CHOICES, _MOST_CHOICES = 500, 500


class Choices(NamedTuple):
    """Values to offer for the filters."""

    branches: list[str]
    files: list[str]


class Catalog:
    """Questions to the index. Only the first waits for that to catch up with the archive."""

    def __init__(self) -> None:
        self._has_caught_up = False

    def tallies(self, project: str = "") -> dict[str, list[Tally]]:
        """By project, for one or for all."""
        rows = self._rows(
            f"""SELECT project, coalesce(date(updated, 'localtime'), '') AS day, host,
                count(*), sum(exchanges), max(updated)
            FROM sessions {"WHERE project = ?" if project else ""}
            GROUP BY project, day, host""",
            [project] if project else [],
        )
        found = defaultdict(list)
        for name, *tally in rows:
            found[name].append(Tally._make(tally))
        return found

    def latest(
        self, projects: Collection[str], limit: int, skip: int = 0, before: str = ""
    ) -> list[Entry]:
        rows = self._rows(
            f"""SELECT *, {_BRANCH} FROM (
                SELECT {_ENTRY} FROM sessions WHERE project IN {slots(projects)} AND updated < ?
                ORDER BY updated DESC, key LIMIT ? OFFSET ?
            ) AS sessions""",
            [*projects, before or "9999", limit, skip],
        )
        return list(map(Entry._make, rows))

    def matching(self, filters: Filters, projects: Collection[str] = ()) -> dict[str, str]:
        """The project of each session that has an exchange that passes these, by its key."""
        every = select(
            projects
            or [name for (name,) in self._rows("SELECT DISTINCT project FROM sessions", [])]
        )
        condition, values = self._consult(lambda connection: filtered(connection, every, filters))
        return dict(self._rows(f"SELECT key, project FROM passages WHERE {condition}", values))

    def choices(self, projects: Collection[str]) -> Choices:
        """What the latest sessions can be narrowed by, the latest first."""
        rows = self._rows(
            f"""SELECT branch, files FROM passages WHERE key IN (
                SELECT key FROM sessions WHERE project IN {slots(projects)}
                ORDER BY updated DESC LIMIT {_SESSIONS_WITH_CHOICES}
            ) GROUP BY branch, files ORDER BY max(time) DESC""",
            [*projects],
        )
        branches = dict.fromkeys(branch for branch, _ in rows if branch)
        files = dict.fromkeys(file for _, edited in rows for file in edited.splitlines())
        return Choices([*branches][:_MOST_CHOICES], [*files][:_MOST_CHOICES])

    def entries(self, keys: Collection[str]) -> list[Entry]:
        query = f"SELECT {_ENTRY}, {_BRANCH} FROM sessions WHERE key IN {slots(keys)}"
        return list(map(Entry._make, self._rows(query, [*keys]))) if keys else []

    def sources(self, projects: Collection[str], identities: Collection[str]) -> dict[str, Origin]:
        """The exchanges with these identities, if these projects still have them."""

        def read(connection: Connection) -> dict[str, Origin]:
            rows = connection.execute(
                f"""SELECT identity, key, position, title, min(number)
                FROM passages JOIN sessions USING (key)
                WHERE passages.project IN {slots(projects)} AND identity IN {slots(identities)}
                GROUP BY identity""",
                [*projects, *identities],
            )
            return {
                identity: Origin(key, position, title, _start_of(connection, number))
                for identity, key, position, title, number in rows
            }

        return self._consult(read) if identities else {}

    def _rows(self, query: str, values: Sequence[object]) -> list[Any]:
        return self._consult(lambda connection: connection.execute(query, values).fetchall())

    def _consult(self, read: Callable[[Connection], index.T]) -> index.T:
        has_caught_up, self._has_caught_up = self._has_caught_up, True
        return index.consult(read, has_caught_up=has_caught_up)


def _start_of(connection: Connection, passage: int) -> str:
    return excerpts.of_passage(excerpts.read(connection, passage, ()), {}).text
