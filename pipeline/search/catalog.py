"""Lists and counts of sessions, from the index."""

from collections import defaultdict
from collections.abc import Collection
from sqlite3 import Connection
from typing import NamedTuple

from pipeline.search import excerpts
from pipeline.views.index.database import slots


class Tally(NamedTuple):
    """A project's sessions with one host that were last active on one local day."""

    day: str  # empty if they have no time
    host: str
    sessions: int
    exchanges: int
    updated: str


class Entry(NamedTuple):
    key: str
    host: str
    project: str
    title: str
    updated: str
    exchanges: int
    branch: str


class Source(NamedTuple):
    """An exchange."""

    key: str
    position: int
    title: str
    text: str  # its start


def tallies(connection: Connection, project: str = "") -> dict[str, list[Tally]]:
    """By project, for one or for all."""
    rows = connection.execute(
        f"""SELECT project, coalesce(date(updated, 'localtime'), '') AS day, host,
            count(*), sum(exchanges), max(updated)
        FROM sessions {"WHERE project = :project" if project else ""}
        GROUP BY project, day, host""",
        {"project": project},
    )
    found = defaultdict(list)
    for name, *tally in rows:
        found[name].append(Tally._make(tally))
    return found


def latest(
    connection: Connection, projects: Collection[str], limit: int, skip: int = 0, before: str = ""
) -> list[Entry]:
    rows = connection.execute(
        f"""SELECT *, {_BRANCH} FROM (
            SELECT {_ENTRY} FROM sessions WHERE project IN {slots(projects)} AND updated < ?
            ORDER BY updated DESC, key LIMIT ? OFFSET ?
        ) AS sessions""",
        [*projects, before or "9999", limit, skip],
    )
    return list(map(Entry._make, rows))


def entry(connection: Connection, key: str) -> Entry | None:
    query = f"SELECT {_ENTRY}, {_BRANCH} FROM sessions WHERE key = ?"
    return next(map(Entry._make, connection.execute(query, [key])), None)


def sources(
    connection: Connection, projects: Collection[str], identities: Collection[str]
) -> dict[str, Source]:
    """The exchanges that recall knows by these identities, if these projects still have them."""
    if not identities:
        return {}
    rows = connection.execute(
        f"""SELECT identity, key, position, title, min(number)
        FROM passages JOIN sessions USING (key)
        WHERE passages.project IN {slots(projects)} AND identity IN {slots(identities)}
        GROUP BY identity""",
        [*projects, *identities],
    )
    return {
        identity: Source(key, position, title, _start_of(connection, number))
        for identity, key, position, title, number in rows
    }


def _start_of(connection: Connection, passage: int) -> str:
    return excerpts.of_passage(excerpts.read(connection, passage, ()), {}).text


_ENTRY = "key, host, project, title, updated, exchanges"
_BRANCH = """coalesce((SELECT branch FROM passages WHERE passages.key = sessions.key
    ORDER BY position DESC LIMIT 1), '')"""
