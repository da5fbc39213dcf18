"""Where opencode and its forks keep things. They differ only in their name."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pipeline.hosts import dialect
from pipeline.hosts.host import Event, Place, Setup

# A compaction takes nothing out of the database, so nothing has to be saved before one.
EVENTS: Mapping[Event, str] = {
    event: spelling for event, spelling in dialect.USUAL_EVENTS.items() if event != "PreCompact"
}


def data_folder(name: str) -> Path:
    """The same on every system."""
    return dialect.folder_from("XDG_DATA_HOME", Path.home() / ".local" / "share") / name


def settings_folder(name: str) -> Path:
    return dialect.folder_from("XDG_CONFIG_HOME", Path.home() / ".config") / name


def places(name: str) -> list[Place]:
    """A build that is not a release has a database of its own, such as `opencode-local.db`."""
    usual = Place(data_folder(name), f"{name}*.db")
    if chosen := os.environ.get(f"{name.upper()}_DB"):
        file = data_folder(name) / chosen
        return [usual, Place(file.parent, file.name)]
    return [usual]


def is_present(name: str) -> bool:
    return os.path.isdir(data_folder(name)) or dialect.is_installed(name)


def setup(name: str, workspace: Path | None, schema: str) -> Setup:
    folder = workspace / f".{name}" if workspace else settings_folder(name)
    return Setup(
        hook_file=folder / "plugins" / "palace-keeper.js",
        hook_shape="plugin",
        plugin="opencode.js",
        server_files=(folder / f"{name}.json",),
        server_key="mcp",
        server_entry=_server_entry,
        server_preamble={"$schema": schema},
        timeouts=dict.fromkeys(EVENTS, 10),
    )


def _server_entry(usual: dict[str, Any]) -> dict[str, Any]:
    """In code mode, 2.x offers a server's tools only to scripts."""
    return {"type": "local", "command": [usual["command"], *usual["args"]], "codemode": False}
