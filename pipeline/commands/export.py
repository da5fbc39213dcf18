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
from pathlib import Path

from pipeline.archive import document
from pipeline.archive.projects import ids_of
from pipeline.base import terminal
from pipeline.base.files import write_private
from pipeline.base.folders import user_path
from pipeline.base.text import inert_json
from pipeline.commands.presentation import as_markdown
from pipeline.memory import Memory
from pipeline.model.session import Session
from pipeline.privacy.scope import project_named

SUFFIXES = {"markdown": ".md", "json": ".json"}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("sessions", nargs="*", metavar="SESSION", help="an id or its start; by default, all")
    add("--project", help="only this project: its folder, wing or remote")
    add("--format", choices=SUFFIXES, default="markdown", help="by default, markdown")
    add("--json", dest="format", action="store_const", const="json", help="--format json")
    add("--output", metavar="DIR", help="write a file for each session here, not to stdout")


def run(arguments: Namespace) -> int:
    ids = ids_of(project_named(arguments.project)) if arguments.project else ()
    memory = Memory(None, "person")
    keys = [memory.session(name).key for name in arguments.sessions] or None
    problems: list[str] = []
    sessions = (
        session
        for session in memory.sessions(keys, on_error=problems.append)
        if (not ids or session.project in ids)
    )
    if arguments.output:
        _write(sessions, user_path(arguments.output, named_in="--output"), arguments.format)
    elif arguments.format == "json":
        _print_json_list(sessions)
    else:
        for session in sessions:
            print(terminal.inert(as_markdown(session)))
    for problem in problems:
        terminal.warn(f"Left out: {problem}")
    return int(bool(problems))


def _write(sessions: Iterable[Session], folder: Path, form: str) -> None:
    number = 0
    for session in sessions:
        content = _as_json(session) if form == "json" else terminal.inert(as_markdown(session))
        write_private(folder / (session.key.replace("/", ".") + SUFFIXES[form]), content)
        number += 1
    terminal.warn(f"Wrote {terminal.counted(number, 'session')} to {folder}.")


def _print_json_list(sessions: Iterable[Session]) -> None:
    sys.stdout.write("[")
    for number, session in enumerate(sessions):
        sys.stdout.write(("," if number else "") + _as_json(session))
    print("]")


def _as_json(session: Session) -> str:
    return inert_json(document.encode(session).decode())
