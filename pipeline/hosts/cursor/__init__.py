"""Cursor."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pipeline.hosts import dialect, editors
from pipeline.hosts.host import Event, Instructions, Place, Setup
from pipeline.hosts.quirks import Quirks
from pipeline.model.session import Session

NAME = "cursor"
LABEL = "Cursor"
EVENTS: Mapping[Event, str] = {
    "SessionStart": "sessionStart",
    "UserPromptSubmit": "beforeSubmitPrompt",
    "Stop": "stop",
    "PreCompact": "preCompact",
    "SessionEnd": "sessionEnd",
}
CONTEXT_LIMITS: Mapping[Event, float] = {"SessionStart": float("inf")}
QUIRKS = Quirks(latest_time=lambda time: time.replace(":00.000Z", ":59.999Z"))  # it gives minutes


def home() -> Path:
    return Path.home() / ".cursor"


def places() -> list[Place]:
    """The database comes first: it has times and folders, which transcripts lack."""
    roots = [editors.application_data(), *editors.windows_application_data()]
    transcripts = ("*/*.jsonl", "*.jsonl", "*/*.txt", "*.txt")
    return [
        *(Place(root / "Cursor" / "User" / "globalStorage", "state.vscdb") for root in roots),
        *(Place(home() / "projects", f"*/agent-transcripts/{name}") for name in transcripts),
    ]


def is_present() -> bool:
    return any(map(os.path.isdir, (home(), editors.application_data() / "Cursor")))


def setup(workspace: Path | None) -> Setup:
    folder = workspace / ".cursor" if workspace else home()
    return Setup(
        hook_file=folder / "hooks.json",
        hook_shape="cursor",
        server_files=(folder / "mcp.json",),
        server_key="mcpServers",
        timeouts={**dict.fromkeys(EVENTS, 10), "PreCompact": 120},
        skill_folder=dialect.shared_skills(workspace),
        advice="Cursor asks you to enable a project's MCP servers." if workspace else "",
    )


def instructions(root: Path) -> Instructions:
    return Instructions(("AGENTS.md",))


def sent(payload: Mapping[str, Any]) -> bool:
    is_marked = any(key in payload for key in ("cursor_version", "conversation_id"))
    return is_marked or "/agent-transcripts/" in dialect.transcript_named_in(payload)


def reply(event: Event, context: str, notice: str) -> dict[str, Any]:
    """Cursor takes context at the start of a chat only, and has no way to show a notice."""
    if event == "UserPromptSubmit":
        return {"continue": True}
    return {"additional_context": context} if context and event == "SessionStart" else {}


def resume_command(session: Session) -> list[str]:
    return []


def recognises(head: bytes) -> bool:
    from pipeline.hosts.cursor import reader

    return reader.recognises(head)


def read(path: Path) -> Iterator[Session]:
    from pipeline.hosts.cursor import reader

    return reader.read(path)
