"""Which MemPalace to run, on which palace, and what that palace takes from the archive."""

import json
import os
import sys
import sysconfig
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from pipeline.base import folders
from pipeline.base.files import find_program
from pipeline.model.session import Session
from pipeline.privacy.scope import known_scopes
from pipeline.settings import Settings
from pipeline.views.palace import segments
from pipeline.views.palace.segments import Segment


class Intake(Protocol):
    """The person's choices, as they stood when it was made."""

    def wing_of(self, key: str, project: str, last_wing: str) -> str:
        """The session's wing, or nothing if it does not belong in this palace."""

    def cut(self, session: Session, first: int) -> list[Segment]:
        """The segments to file, from the exchange at position `first` on."""


class Everything:
    """One's own palace takes every project that is not excluded."""

    def __init__(self) -> None:
        self.scopes = known_scopes()

    def wing_of(self, key: str, project: str, last_wing: str) -> str:
        if scope := self.scopes.get(project):
            return "" if scope.settings.excluded else scope.wing
        return last_wing

    def cut(self, session: Session, first: int) -> list[Segment]:
        return segments.cut(session, first=first)


QUIET = {
    "ANONYMIZED_TELEMETRY": "False",
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


class Palace(NamedTuple):
    name: str  # of its folder of segments
    folder: Path
    variables: Mapping[str, str]  # what MemPalace needs in its environment to use it
    settings: Settings
    intake: Callable[[], Intake] = Everything
    author: str = ""  # only in a palace that others share
    unset: tuple[str, ...] = ()  # variables of ours that MemPalace must not get

    @property
    def lock(self) -> str:
        """Its writers take turns at this, so a slow server never holds up one's own palace."""
        return "shared-palace" if self.author else "palace"

    @property
    def shelf(self) -> Path:
        # MemPalace records a source by its real path, and deletes by that.
        return Path(os.path.realpath(folders.segments())) / self.name


def own_palace(settings: Settings) -> Palace:
    names = ("MEMPALACE_PALACE_PATH", "MEMPALACE_PALACE", "MEMPAL_PALACE_PATH")
    chosen = (settings.palace, *map(os.environ.get, names), users_config().get("palace_path"))
    named = next(filter(None, chosen), config_folder() / "palace")
    folder = Path(os.path.abspath(os.path.expanduser(named)))
    return Palace("own", folder, {"MEMPALACE_PALACE_PATH": str(folder)}, settings)


def command(settings: Settings) -> list[str]:
    chosen = settings.mempalace_command
    if not chosen:
        return _bundled("mempalace", module="mempalace")
    program, *arguments = [chosen] if isinstance(chosen, str) else chosen
    program = os.path.expanduser(program)
    if os.path.isdir(program):  # a virtual environment, or its folder of programs
        inside = [os.path.abspath(os.path.join(program, each)) for each in ("bin", "Scripts", "")]
        program = find_program("mempalace", inside) or program
    return [find_program(program) or program, *arguments]


def server_command(settings: Settings, *, read_only: bool = True) -> list[str]:
    """The same installation's MCP server. One that may write locks the miner out until it exits."""
    *runner, last = command(settings)
    if not settings.mempalace_command:
        server = _bundled("mempalace-mcp", module="mempalace.mcp_server")
    elif runner[-1:] == ["-m"]:
        server = [*runner, "mempalace.mcp_server"]
    elif runner:
        server = [*runner, "mempalace-mcp"]
    else:
        beside = map(os.path.dirname, (last, os.path.realpath(last)))
        found = find_program("mempalace-mcp", beside) or find_program("mempalace-mcp")
        server = [found] if found else _bundled("mempalace-mcp", module="mempalace.mcp_server")
    palace = ["--palace", settings.palace] if settings.palace else []
    return [*server, *palace, *(["--read-only"] if read_only else [])]


def config_folder() -> Path:
    if chosen := os.environ.get("MEMPALACE_CONFIG_DIR", "").strip():
        return Path(chosen).expanduser()
    legacy = Path.home() / ".mempalace"
    signs = ("config.json", "people_map.json", "palace/chroma.sqlite3")
    if any(os.path.isfile(legacy / sign) for sign in signs):
        return legacy
    base = Path(os.environ.get("XDG_CONFIG_HOME", "")).expanduser()
    return (base if base.is_absolute() else Path.home() / ".config") / "mempalace"


def users_config() -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((config_folder() / "config.json").read_bytes()))
    return {}


def users_choice(key: str) -> str:
    """One of MemPalace's own settings, from its variable or its file; empty if unset."""
    value = os.environ.get(f"MEMPALACE_{key.upper()}") or users_config().get(key)
    return "" if value is None else str(value).strip().lower()


def _bundled(script: str, *, module: str) -> list[str]:
    found = find_program(script, [sysconfig.get_path("scripts")])
    # Not `-m`, which would import from the current folder.
    run = f"import runpy, sys; del sys.path[0]; runpy.run_module({module!r}, run_name='__main__')"
    return [found] if found else [sys.executable, "-c", run]
