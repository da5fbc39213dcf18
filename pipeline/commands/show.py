"""Prompts start with `>`.

example:
  palace-keeper show 3f2a                 the start of an id is enough
"""

from argparse import ArgumentParser, Namespace

from pipeline.base import terminal
from pipeline.commands.presentation import as_fields, as_text
from pipeline.memory import Memory


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION", help="a session's id, or its start")
    parser.add_argument("--activity", action="store_true", help="also commands, edits and commits")
    parser.add_argument("--json", action="store_true", help="print all that is stored, as JSON")


def run(arguments: Namespace) -> int:
    session = Memory(None, "person").session(arguments.session)
    if arguments.json:
        terminal.print_json(as_fields(session))
    else:
        print(
            terminal.inert(as_text(session if arguments.activity else session.without_activity()))
        )
    return 0
