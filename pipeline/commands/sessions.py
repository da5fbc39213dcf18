"""Each line has the id's start, the last day, the host, the project, the exchanges and the title.

examples:
  palace-keeper sessions                  every project's, the latest first
  palace-keeper sessions --project . --since monday
  palace-keeper sessions --open --branch 'feature/*'
"""

from argparse import ArgumentParser, Namespace

from pipeline.archive.projects import ids_of
from pipeline.base import terminal
from pipeline.commands import narrowing
from pipeline.memory import Memory
from pipeline.privacy.names import names_of
from pipeline.privacy.scope import known_scopes, project_named
from pipeline.search.hits import Filters


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--project", help="only this project: its folder, wing or remote")
    add("--host", type=str.lower, help="only this host's")
    narrowing.add_arguments(parser)
    add("--open", action="store_true", help="only where something is unfinished or left open")
    add("--json", action="store_true", help="print a JSON list")


def run(arguments: Namespace) -> int:
    scopes = known_scopes()
    names = names_of(scopes)
    ids = ids_of(project_named(arguments.project)) if arguments.project else ()
    memory = Memory(None, "person")
    listed, left_open = memory.listing(), memory.unfinished() if arguments.open else {}
    wanted = Filters(since=arguments.since, until=arguments.until, branch=arguments.branch)
    matching = memory.keys_matching(wanted, ids) if any(wanted) else None
    rows = [
        {
            "id": row.id,
            "host": row.host,
            "project": row.project,
            "wing": scopes[row.project].wing if row.project in scopes else "",
            "project_name": names.get(row.project, ""),
            "title": row.title,
            "started": row.started,
            "updated": row.updated,
            "exchanges": row.exchanges,
        }
        | ({"open": left_open[row.key]} if arguments.open else {})
        for row in listed
        if (not ids or row.project in ids) and arguments.host in (None, row.host)
        if matching is None or row.key in matching
        if row.key in left_open or not arguments.open
    ]
    if arguments.json:
        terminal.print_json(rows)
    elif not listed:
        terminal.warn("No sessions. `palace-keeper reseed` imports your chats.")
    elif not rows:
        hosts = ", ".join(sorted({row.host for row in listed}))
        terminal.warn(f"No session matches. The archive has {len(listed):,}, from {hosts}.")
    else:
        width = max(len(str(row["project_name"])) for row in rows)
        for row in rows:
            line = "{id:13.13}  {updated:10.10}  {host:11}  {project_name:{width}}  {exchanges:4}"
            line += "  {title}\n    {open}" if arguments.open else "  {title}"
            print(terminal.inert(line.format(**row, width=width)))
    return 0
