"""Numbers, times and projects from an address or a form, where anything may stand."""

from contextlib import suppress
from pathlib import Path

from flask import abort, g, request

from pipeline.base import dates
from pipeline.base.errors import UserError
from pipeline.model.project import GENERAL
from pipeline.privacy.names import names_of
from pipeline.privacy.scope import Scope, known_scopes, scope_even_if_broken

LARGEST = 1_000_000


class Mistake(UserError):
    """What is wrong with a form, to be shown beside it."""


def number(name: str, default: int = 1) -> int:
    return min(max(request.args.get(name, default, type=int), 1), LARGEST)


def span(since: str, until: str) -> tuple[str, str]:
    """From the start of one day to the end of another, as stored times. Either may be empty."""
    start, end = _period(since)[0], _period(until)[1]
    if start and end and start >= end:
        raise Mistake("That span of time ends before it starts.")
    return start, end


def _period(text: str) -> tuple[str, str]:
    try:
        return dates.period(text) if text.strip() else ("", "")
    except (ValueError, OverflowError):
        raise Mistake(f"“{text}” is not a time such as 2026-03-02.") from None


def current_scope() -> dict[str, Scope]:
    """The project that `browse` was started in, if any. It is shown even if it has no chats."""
    with suppress(UserError, OSError):
        if (scope := scope_even_if_broken(Path.cwd())).project.id != GENERAL:
            return {scope.project.id: scope}
    return {}


def all_scopes() -> dict[str, Scope]:
    return known_scopes() | current_scope()


def names() -> dict[str, str]:
    """Of all projects, by id. Templates ask for each row, so a request works them out once."""
    found: dict[str, str] = g.get("names") or names_of(all_scopes())
    g.names = found
    return found


def name_of(scope: Scope) -> str:
    return names().get(scope.project.id, scope.wing)  # one with no imported chat is not known


def scope_named(project: str) -> Scope:
    return all_scopes().get(project) or abort(404, "No such project is remembered.")


def keeps_to_itself(scope: Scope) -> bool:
    """Whether its sessions appear on its own pages only."""
    return scope.settings.isolated or scope.settings.excluded
