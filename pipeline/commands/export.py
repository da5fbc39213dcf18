"""Markdown is for reading. JSON is the archive's own format, which `reseed` on another machine
takes as a SOURCE.

examples:
  palace-keeper export 3f2a > chat.md
  palace-keeper export --project . --output chats
  palace-keeper export --format json --output /media/stick/chats
"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from pipeline import terminal
from pipeline.archive import document, store
from pipeline.files import write_private
from pipeline.folders import user_path
from pipeline.presentation import as_markdown
from pipeline.scope import project_named
from pipeline.session import Session

SUFFIXES = {"markdown": ".md", "json": ".json"}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("sessions", nargs="*", metavar="SESSION", help="an id or its start; by default, all")
    add("--project", help="only this project: its folder, wing or remote")
    add("--format", choices=SUFFIXES, default="markdown", help="by default, markdown")
    add("--json", dest="format", action="store_const", const="json", help="--format json")
    add("--output", metavar="DIR", help="write a file for each session here, not to stdout")


def run(arguments: Namespace) -> int:
    project = project_named(arguments.project) if arguments.project else None
    named = list(map(store.find, arguments.sessions))
    sessions = (each for each in named or store.sessions() if project in (None, each.project))
    if arguments.output:
        folder, number = user_path(arguments.output, named_in="--output"), 0
        for session in sessions:
            name = session.key.replace("/", ".") + SUFFIXES[arguments.format]
            is_json = arguments.format == "json"
            write_private(
                folder / name, document.encode(session) if is_json else as_markdown(session)
            )
            number += 1
        terminal.warn(f"Wrote {terminal.counted(number, 'session')} to {folder}.")
    elif arguments.format == "json":
        _print_json_list(sessions)
    else:
        for session in sessions:
            print(terminal.inert(as_markdown(session)))
    return 0


def _print_json_list(sessions: Iterable[Session]) -> None:
    sys.stdout.write("[")
    for number, session in enumerate(sessions):
        sys.stdout.write(("," if number else "") + document.encode(session).decode())
    print("]")
