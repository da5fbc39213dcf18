"""examples:
palace-keeper sessions                  every project's, the latest first
palace-keeper sessions --project .
"""

from argparse import ArgumentParser, Namespace

from pipeline import terminal
from pipeline.recall import index
from pipeline.scope import known_scopes, project_named


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--project", help="only this project: its folder, wing or remote")
    parser.add_argument("--host", help="only this host's")
    parser.add_argument("--json", action="store_true", help="print a JSON list")


def run(arguments: Namespace) -> int:
    scopes = known_scopes()
    project = project_named(arguments.project) if arguments.project else None
    rows = [
        {
            "id": row.id,
            "host": row.host,
            "project": row.project,
            "wing": scopes[row.project].wing if row.project in scopes else "",
            "title": row.title,
            "started": row.started,
            "updated": row.updated,
            "exchanges": row.exchanges,
        }
        for row in index.listing()
        if project in (None, row.project) and arguments.host in (None, row.host)
    ]
    if arguments.json:
        terminal.print_json(rows)
    elif not rows:
        terminal.warn("No sessions. `palace-keeper reseed` imports your chats.")
    else:
        width = max(len(str(row["wing"])) for row in rows)
        for row in rows:
            line = "{id:13.13}  {updated:10.10}  {host:11}  {wing:{width}}  {exchanges:4}  {title}"
            print(terminal.inert(line.format(**row, width=width)))
    return 0
