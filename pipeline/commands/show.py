"""Prompts start with `>`.

example:
  palace-keeper show 3f2a                 the start of an id is enough
"""

from argparse import ArgumentParser, Namespace

from pipeline.archive import store
from pipeline.base import terminal
from pipeline.commands.presentation import as_fields, as_text
from pipeline.privacy.rules_in_force import under_current_rules


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION", help="a session's id, or its start")
    parser.add_argument("--json", action="store_true", help="print all that is stored, as JSON")


def run(arguments: Namespace) -> int:
    session = under_current_rules(store.find(arguments.session))
    if arguments.json:
        terminal.print_json(as_fields(session))
    else:
        print(terminal.inert(as_text(session)))
    return 0
