"""The check of the team's server. It changes nothing there."""

from collections.abc import Iterator
from pathlib import Path

from pipeline import settings
from pipeline.base.terminal import counted
from pipeline.doctor.finding import Finding, fault, ok, warning

INDEX_FROM = 100_000  # drawers


def server_is_fit(workspace: Path) -> Iterator[Finding]:
    if not (chosen := settings.load()).team:
        return
    from pipeline.views.team import connection, palaces, sending
    from pipeline.views.team.membership import team_of
    from pipeline.views.team.tables import Tables

    team = team_of(chosen)
    try:
        with connection.connect(team) as server:
            tables = Tables(server, team)
            if not (version := tables.extension()):
                yield fault(
                    "The server answers, but the team's database lacks pgvector.",
                    "Have its administrator install that and run `CREATE EXTENSION vector`.",
                )
                return
            yield ok(f"The server answers, and has pgvector {version}.")
            if not tables.are_set_up():
                yield warning(
                    f"Nobody uses the namespace {team.namespace} yet.",
                    "Compare it with a teammate's. If you are the first, run "
                    "`palace-keeper team share` in a project.",
                )
                return
            members, drawers = tables.members(), tables.size()
            amounts = f"{counted(drawers, 'drawer')} and {counted(len(members), 'installation')}"
            yield ok(f"The namespace {team.namespace} has {amounts}.")
            sending.check_model(members.values())
            yield ok(f"Everyone embeds with {palaces.model()}.")
            if drawers >= INDEX_FROM and not tables.has_vector_index():
                yield warning(
                    "A search compares every drawer of its wing, which grows slow.",
                    f"Have the administrator run `CREATE INDEX CONCURRENTLY ON {tables.drawers} "
                    "USING hnsw (embedding vector_cosine_ops)`, as in docs/teams.md.",
                )
    except connection.Unreachable as error:
        yield fault(str(error), "Check your network and the server. What is waiting is kept.")
