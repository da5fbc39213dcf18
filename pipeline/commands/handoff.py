"""It has the goal, your standing orders, what is open, the last checks and the files edited.
Without SESSION it is the last chat on this branch, or else in this project.

examples:
  palace-keeper handoff
  codex "$(palace-keeper handoff 3f2a)"
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pipeline.base import terminal
from pipeline.memory import Memory
from pipeline.privacy.scope import scope_of


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("session", nargs="?", default="", metavar="SESSION", help="a session's id, or its start")


def run(arguments: Namespace) -> int:
    # It is for a model to read, whoever runs this.
    print(terminal.inert(Memory(scope_of(Path.cwd()), "model").handoff(arguments.session)))
    return 0
