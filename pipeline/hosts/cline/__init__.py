"""Cline. A plugin calls our hooks; the editor extension loads none, so its chats are swept up."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pipeline.hosts import dialect, editors, vscode
from pipeline.hosts.host import Event, Instructions, Place, Setup
from pipeline.model.session import Session

NAME = "cline"
LABEL = "Cline"
EVENTS = dialect.WITHOUT_COMPACTION
CONTEXT_LIMITS = dialect.UNLIMITED_CONTEXT

TASK_FILE = "api_conversation_history.json"
_OLDER_TASKS = "globalStorage/saoudrizwan.claude-dev/tasks"


def home() -> Path:
    return dialect.folder_from("CLINE_DIR", Path.home() / ".cline")


def _data() -> Path:
    return dialect.folder_from("CLINE_DATA_DIR", home() / "data")


def places() -> list[Place]:
    sessions = dialect.folder_from("CLINE_SESSION_DATA_DIR", _data() / "sessions")
    users = [*vscode.all_user_folders(), editors.application_data() / "Cursor" / "User"]
    older = filter(os.path.isdir, (f"{user}/{_OLDER_TASKS}" for user in users))
    return [
        Place(sessions, "*/*.messages.json"),
        *(Place(Path(folder), f"*/{TASK_FILE}") for folder in older),
    ]


def is_present() -> bool:
    return os.path.isdir(home()) or dialect.is_installed("cline")


def setup(workspace: Path | None) -> Setup:
    usual = _data() / "settings" / "cline_mcp_settings.json"
    return Setup(
        hook_file=(workspace / ".cline" if workspace else home()) / "plugins" / "palace-keeper.js",
        hook_shape="plugin",
        plugin="cline.js",
        server_files=() if workspace else (dialect.folder_from("CLINE_MCP_SETTINGS_PATH", usual),),
        server_key="mcpServers",
        server_entry=lambda usual: {**usual, "timeout": 60},  # else it gives up on a slow start
        timeouts=dict.fromkeys(EVENTS, 10),
        skill_folder=dialect.shared_skills(workspace),
        advice="Cline has no MCP servers for one project. To give it our tools, run "
        "`palace-keeper install-workspace --user --host cline`."
        if workspace
        else "",
    )


def instructions(root: Path) -> Instructions:
    return Instructions(("AGENTS.md", ".clinerules"))


def sent(payload: Mapping[str, Any]) -> bool:
    return dialect.plugin_of(payload) == NAME


def reply(event: Event, context: str, notice: str) -> dict[str, Any]:
    return dialect.nested_reply(event, context, notice)


def resume_command(session: Session) -> list[str]:
    return ["cline", "--id", session.id]


def recognises(head: bytes) -> bool:
    from pipeline.hosts.cline import reader, tasks

    return reader.recognises(head) or tasks.recognises(head)


def read(path: Path) -> Iterator[Session]:
    from pipeline.hosts.cline import reader, tasks
    from pipeline.hosts.reading.opening import head_of

    return tasks.read(path) if tasks.recognises(head_of(path)) else reader.read(path)
