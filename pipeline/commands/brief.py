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
from pipeline.brief import composing, handles, pins, tokens, wing
from pipeline.privacy.rules_in_force import on_the_way_out
from pipeline.privacy.scope import Scope, scope_of
from pipeline.views import index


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
    add("--host", default="", metavar="NAME", help="without the learnings that this host loads")
    add("--json", action="store_true", help="print the brief and its lines' sources as JSON")


def run(arguments: Namespace) -> int:
    scope = scope_of(Path.cwd())
    _refresh(scope)
    _correct(arguments, scope)
    branch = scope.branch() if arguments.branch is None else arguments.branch
    composed = composing.compose(scope, branch=branch, host=arguments.host.lower())
    shown = on_the_way_out()
    composed = composed._replace(
        text=shown(composed.text),
        lines=tuple(line._replace(text=shown(line.text)) for line in composed.lines),
    )
    if arguments.json:
        terminal.print_json(_fields(composed))
    elif arguments.handles:
        print(terminal.inert(_with_handles(composed)))
    elif composed.text:
        print(terminal.inert(composed.text))
    if not composed.text:
        terminal.warn(_why_empty(scope))
    return 0


def _refresh(scope: Scope) -> None:
    """A hook reads only what was prepared, but here the person can wait."""
    from pipeline.learnings import instructions

    if not index.is_current():
        index.update()
    warnings = [] if instructions.is_current() else instructions.update()
    for warning in filter(None, (*warnings, wing.prepare(scope))):
        terminal.warn(warning)


def _correct(arguments: Namespace, scope: Scope) -> None:
    wanted: dict[pins.State | None, list[str]] = {
        None: arguments.reset,
        "pinned": arguments.pin,
        "hidden": arguments.hide,
    }
    # All are looked up first, so that a mistake in one changes nothing.
    changes = [(handles.find(line, scope), state) for state in wanted for line in wanted[state]]
    for handle, state in changes:
        pins.set_state(handle, state)
        terminal.warn(f"{(state or 'reset').capitalize()}: {handle}")


def _fields(composed: composing.Brief) -> dict[str, object]:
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


def _with_handles(composed: composing.Brief) -> str:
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
