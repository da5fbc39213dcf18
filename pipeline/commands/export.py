"""Markdown is for reading. JSON is the archive's own format, which `reseed` on another machine
takes as a SOURCE. To move everything, or to keep two computers alike, use `palace-keeper mirror`.

examples:
  palace-keeper export 3f2a > chat.md
  palace-keeper export --project . --output chats
  palace-keeper export --format json --learnings --output /media/stick/chats
"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.archive import document
from pipeline.archive.projects import ids_of
from pipeline.base import terminal
from pipeline.base.errors import UserError
from pipeline.base.files import write_private
from pipeline.base.folders import user_path
from pipeline.base.text import inert_json
from pipeline.commands.presentation import as_markdown, learnings_as_markdown
from pipeline.ingest.learnings import exported
from pipeline.memory import Memory
from pipeline.model.session import Session
from pipeline.privacy.scope import project_named

if TYPE_CHECKING:
    from pipeline.memory import SavedLearning

SUFFIXES = {"markdown": ".md", "json": ".json"}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("sessions", nargs="*", metavar="SESSION", help="an id or its start; by default, all")
    add("--project", help="only this project: its folder, wing or remote")
    add("--format", choices=SUFFIXES, default="markdown", help="by default, markdown")
    add("--json", dest="format", action="store_const", const="json", help="--format json")
    add("--output", metavar="DIR", help="write a file for each session here, not to stdout")
    add("--learnings", action="store_true", help="also the private ones; JSON needs --output")


def run(arguments: Namespace) -> int:
    if arguments.learnings and arguments.format == "json" and not arguments.output:
        raise UserError("The JSON is a list of sessions. For learnings beside it, add --output.")
    ids = ids_of(project_named(arguments.project)) if arguments.project else ()
    memory = Memory(None, "person")
    keys = [memory.session(name).key for name in arguments.sessions] or None
    named = [session.project for session in memory.sessions(keys or ())]
    wanted = [each for project in named for each in ids_of(project)] or ids or None
    learnings = memory.own_learnings(wanted, leaving=arguments.learnings)
    problems: list[str] = []
    sessions = (
        session
        for session in memory.sessions(keys, on_error=problems.append)
        if (not ids or session.project in ids)
    )
    folder = user_path(arguments.output, named_in="--output") if arguments.output else None
    if folder:
        _write(sessions, folder, arguments.format)
    elif arguments.format == "json":
        _print_json_list(sessions)
    else:
        for session in sessions:
            print(terminal.inert(as_markdown(session)))
    if arguments.learnings:
        _add_learnings(learnings, folder, arguments.format)
    left_out = [] if arguments.learnings else learnings
    if left_out or not keys:
        terminal.warn(_what_is_left_out(len(left_out)))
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


def _add_learnings(records: list["SavedLearning"], folder: Path | None, form: str) -> None:
    if form == "json":
        content = inert_json(exported(records))
    else:
        content = terminal.inert(learnings_as_markdown((r.project, r.known) for r in records))
    if folder:
        write_private(path := folder / f"learnings{SUFFIXES[form]}", content)
        terminal.warn(f"Wrote {terminal.counted(len(records), 'learning')} to {path}.")
    else:
        print(content)


def _what_is_left_out(learnings: int) -> str:
    counted = f"{terminal.counted(learnings, 'private learning')} (add --learnings), "
    return (
        f"An export leaves out {counted if learnings else ''}pins, isolation and erasures. "
        "`palace-keeper mirror` carries everything."
    )


def _print_json_list(sessions: Iterable[Session]) -> None:
    sys.stdout.write("[")
    for number, session in enumerate(sessions):
        sys.stdout.write(("," if number else "") + _as_json(session))
    print("]")


def _as_json(session: Session) -> str:
    return inert_json(document.encode(session).decode())
