"""The `team` setting, and a project's wing in the team's palace. Hooks load this."""

import re
from typing import NamedTuple
from zlib import crc32

from pipeline.base.errors import UserError
from pipeline.model.project import GENERAL, UNASSIGNED, folder_name, wing_name
from pipeline.privacy.scope import Scope
from pipeline.settings import Settings, user_file


class Team(NamedTuple):
    namespace: str  # as MemPalace spells it
    settings: Settings

    @property
    def service(self) -> str:
        return str((self.settings.team or {}).get("service", ""))

    @property
    def author(self) -> str:
        named = " ".join((self.settings.team or {}).get("author", "").split())
        return named or _login_name()


def team_of(settings: Settings) -> Team:
    if not settings.team:
        raise UserError(f"You are in no team. Add a `team` section to {user_file()}.")
    return Team("_".join(re.findall(r"[a-z0-9]+", settings.team["namespace"].lower())), settings)


def wing_of(scope: Scope) -> str:
    """The same for every clone, whatever its folder is called. Empty if there is an obstacle."""
    if obstacle(scope):
        return ""
    if remote := scope.project.remote:
        return f"{wing_name(folder_name(remote))}_{crc32(remote.encode(errors='replace')):08x}"
    return wing_name(scope.wing)


def obstacle(scope: Scope) -> str:
    """Why this project has no place in the team's palace, if it has none."""
    if scope.project.id in (GENERAL, UNASSIGNED):
        return "Chats outside a repository are never shared. Name a project, or go to its folder."
    if scope.settings.excluded or scope.settings.isolated:
        state = "excluded" if scope.settings.excluded else "isolated"
        return f"{scope.project.id} is {state}, so it is never shared. Change that setting first."
    if not (scope.project.remote or scope.settings.wing):
        return (
            f"{scope.project.id} has no remote by which teammates' clones could find it. Add one, "
            f"or all give it the same `wing` under `projects` in {user_file()}."
        )
    return ""


def _login_name() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # a container's user may have no name
        return "a teammate"
