"""examples:
  palace-keeper brief
  palace-keeper brief --handles
  palace-keeper brief --pin 1a2b3c4d
  palace-keeper brief --hide 1a2b3c4d:outcome
  palace-keeper brief --hide "migrate to the old queue"

A LINE is a session's id or its start, a handle from --handles, a learning's id, or words that only
one line has. A hidden line is still archived and still found by `recall`; `erase` removes it.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pipeline.base import terminal
from pipeline.brief import pins, tokens
from pipeline.brief.layout import Brief
from pipeline.memory import Memory
from pipeline.privacy.scope import Scope, scope_of


def add_arguments(parser: ArgumentParser) -> None:
    for option, meaning in (
        ("--pin", "keep this in every brief of its project"),
        ("--hide", "leave this out of every brief"),
        ("--reset", "undo --pin or --hide"),
    ):
        parser.add_argument(option, action="append", default=[], metavar="LINE", help=meaning)
    add = parser.add_argument
    add("--handles", action="store_true", help="show each line's handle, and what is hidden")
    add("--branch", metavar="NAME", help="as if this branch were checked out")
    add("--host", default="", metavar="NAME", help="as this host gets it")
    add("--json", action="store_true", help="print the brief and its lines' sources as JSON")


def run(arguments: Namespace) -> int:
    scope = scope_of(Path.cwd())
    memory = Memory(scope, "model")
    for warning in filter(None, (*memory.catch_up(), memory.read_wing())):
        terminal.warn(warning)
    _correct(arguments, memory)
    branch = scope.branch() if arguments.branch is None else arguments.branch
    composed = memory.brief(branch=branch, host=arguments.host.lower())
    if arguments.json:
        terminal.print_json(_fields(composed))
    elif arguments.handles:
        print(terminal.inert(_with_handles(composed)))
    elif composed.text:
        print(terminal.inert(composed.text))
    if not composed.text:
        terminal.warn(_why_empty(scope))
    return 0


def _correct(arguments: Namespace, memory: Memory) -> None:
    wanted: dict[pins.State | None, list[str]] = {
        None: arguments.reset,
        "pinned": arguments.pin,
        "hidden": arguments.hide,
    }
    # All are looked up first, so that a mistake in one changes nothing.
    changes = [(memory.handle_of(line), state) for state in wanted for line in wanted[state]]
    for handle, state in changes:
        pins.set_state(handle, state)
        terminal.warn(f"{(state or 'reset').capitalize()}: {handle}")


def _fields(composed: Brief) -> dict[str, object]:
    lines = [
        {
            "text": line.text,
            "section": line.section,
            "time": line.time,
            "key": line.key,
            "exchange": line.position,
            "learning": line.learning,
            "handle": line.handle,
            "pinned": line.is_pinned,
        }
        for line in composed.lines
    ]
    size = tokens.estimate(composed.text) if composed.text else 0
    return {"text": composed.text, "tokens": size, "lines": lines}


def _with_handles(composed: Brief) -> str:
    listed = [
        f"{line.handle}{' (pinned)' if line.is_pinned else ''}\n    {line.text.strip()}"
        for line in composed.lines
        if line.handle
    ]
    hidden = [f"{handle} (hidden)" for handle, how in pins.read().states.items() if how == "hidden"]
    return "\n".join(listed + hidden)


def _why_empty(scope: Scope) -> str:
    if scope.settings.excluded:
        return "This project is excluded, so its chats get no brief."
    return (
        f"There is nothing to tell a new chat in {scope.wing} within "
        f"{scope.settings.brief_tokens} tokens. `palace-keeper reseed` imports past chats."
    )
