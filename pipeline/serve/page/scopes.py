"""The projects that the page can be asked about."""

from contextlib import suppress
from pathlib import Path

from flask import abort

from pipeline.archive.projects import GENERAL
from pipeline.errors import UserError
from pipeline.scope import Scope, known_scopes, scope_of


def here() -> dict[str, Scope]:
    """The project that `browse` was started in, if any. It is shown even if it has no chats."""
    with suppress(UserError, OSError):
        if (scope := scope_of(Path.cwd())).project.id != GENERAL:
            return {scope.project.id: scope}
    return {}


def everything() -> dict[str, Scope]:
    return known_scopes() | here()


def named(project: str) -> Scope:
    return everything().get(project) or abort(404, "No such project is remembered.")


def keeps_to_itself(scope: Scope) -> bool:
    """Whether its sessions appear on its own pages only."""
    return scope.settings.isolated or scope.settings.excluded
