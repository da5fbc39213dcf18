"""opencode, 1.x and 2.x, and Kilo, which is built on 1.x. One plugin and one reader serve all."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.hosts import dialect
from pipeline.hosts.host import Event, Instructions, Place, Setup
from pipeline.model.session import Session

if TYPE_CHECKING:
    from pipeline.hosts.reading.databases import Chats, Database


class Opencode:
    """opencode, or a fork of it, which has its own name in every path and variable."""

    EVENTS = dialect.WITHOUT_COMPACTION
    CONTEXT_LIMITS = dialect.UNLIMITED_CONTEXT

    def __init__(self, name: str, label: str, settings_schema: str, own_table: str = "") -> None:
        self.NAME, self.LABEL = name, label
        self._settings_schema = settings_schema
        self._own_table = own_table  # which tells a fork's database from opencode's

    def places(self) -> list[Place]:
        """A build that is not a release has a database of its own, such as `opencode-local.db`."""
        usual = Place(self._data_folder(), f"{self.NAME}*.db")
        if chosen := os.environ.get(f"{self.NAME.upper()}_DB"):
            file = usual.folder / chosen
            return [usual, Place(file.parent, file.name)]
        return [usual]

    def is_present(self) -> bool:
        return os.path.isdir(self._data_folder()) or dialect.is_installed(self.NAME)

    def setup(self, workspace: Path | None) -> Setup:
        users = dialect.folder_from("XDG_CONFIG_HOME", Path.home() / ".config") / self.NAME
        folder = workspace / f".{self.NAME}" if workspace else users
        return Setup(
            hook_file=folder / "plugins" / "palace-keeper.js",
            hook_shape="plugin",
            plugin="opencode.js",
            server_files=(folder / f"{self.NAME}.json",),
            server_key="mcp",
            server_entry=_server_entry,
            server_preamble=self._preamble(is_users=workspace is None),
            timeouts=dict.fromkeys(self.EVENTS, 10),
            skill_folder=dialect.shared_skills(workspace),
        )

    def instructions(self, root: Path) -> Instructions:
        return Instructions(("AGENTS.md",))

    def sent(self, payload: Mapping[str, Any]) -> bool:
        return dialect.plugin_of(payload) == self.NAME

    def reply(self, event: Event, context: str, notice: str) -> dict[str, Any]:
        return dialect.nested_reply(event, context, notice)

    def resume_command(self, session: Session) -> list[str]:
        return [self.NAME, "--session", session.id]

    def chats_in(self, database: "Database") -> "Chats | None":
        from pipeline.hosts.opencode.reader import Reader

        is_marked = self._own_table in database.tables or database.path.name.startswith(self.NAME)
        return Reader.of(self.NAME, database) if is_marked or not self._own_table else None

    def _preamble(self, *, is_users: bool) -> dict[str, Any]:
        """At its first start, Kilo allows every command if its settings have no such key."""
        no_rules: dict[str, Any] = (
            {"permission": {"bash": {}}} if is_users and self._own_table else {}
        )
        return {"$schema": self._settings_schema, **no_rules}

    def _data_folder(self) -> Path:
        """The same on every system."""
        return dialect.folder_from("XDG_DATA_HOME", Path.home() / ".local" / "share") / self.NAME


def _server_entry(usual: dict[str, Any]) -> dict[str, Any]:
    """In code mode, 2.x offers a server's tools only to scripts."""
    return {"type": "local", "command": [usual["command"], *usual["args"]], "codemode": False}


OPENCODE = Opencode("opencode", "opencode", "https://opencode.ai/config.json")
KILO = Opencode("kilo", "Kilo", "https://app.kilo.ai/config.json", own_table="kilo_board")
