"""Where we are set up, and what a host that is started there would have."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pipeline.base.errors import UserError
from pipeline.hosts import HOSTS
from pipeline.workspace import config_files, installs, launcher, targets


class Site(NamedTuple):
    workspace: Path | None  # None for the user
    hosts: list[str]

    @property
    def folder(self) -> Path:
        return self.workspace or Path.home()

    @property
    def reinstall(self) -> str:
        where = f'--workspace "{self.workspace}"' if self.workspace else "--user"
        return f"Run `palace-keeper install-workspace {where}`."


def sites(workspace: Path) -> list[Site]:
    """Every recorded install, and this workspace if a teammate committed its files."""
    found = {
        installs.workspace_of(place): [name for name in install.hosts if name in HOSTS]
        for place, install in installs.read().places.items()
    }
    for place in (None, workspace):
        if place not in found and place != Path.home().resolve():
            found[place] = [name for name in HOSTS if _has_our_files(name, place)]
    return [Site(place, hosts) for place, hosts in found.items() if hosts]


def editor_environment() -> dict[str, str]:
    """An editor that is started from a menu has neither the shell's PATH nor its variables."""
    lost = ("PALACE_KEEPER_", "XDG_DATA_HOME", "VIRTUAL_ENV", *launcher.CARRIED_VARIABLES)
    kept = {name: value for name, value in os.environ.items() if not name.startswith(lost)}
    return kept if os.name == "nt" else kept | {"PATH": os.defpath}


def _has_our_files(host: str, workspace: Path | None) -> bool:
    with suppress(UserError, OSError):
        files = (*targets.hook_files([host], workspace), *targets.server_files([host], workspace))
        return all(config_files.has_our_entries(config_files.content_of(path)) for path in files)
    return False
