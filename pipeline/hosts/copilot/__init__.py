"""What VS Code and the Copilot CLI have in common: a hook file, its dialect, and a log's form."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pipeline.hosts import dialect
from pipeline.hosts.host import Event, Setup

EVENTS = dialect.USUAL_EVENTS  # though only the CLI calls SessionEnd

_CLI_FIELDS = ("initial_prompt", "initialPrompt", "stop_reason", "stopReason", "parent_agent_id")


def home() -> Path:
    return dialect.folder_from("COPILOT_HOME", Path.home() / ".copilot")


def hook_setup(workspace: Path | None) -> Setup:
    """The hooks' part of a set-up. Each host has its own files for MCP servers."""
    return Setup(
        hook_file=(workspace / ".github" if workspace else home()) / "hooks" / "mempalace.json",
        hook_shape="copilot",
        server_files=(),
        server_key="",
        timeouts={**dict.fromkeys(EVENTS, 10), "Stop": 120, "PreCompact": 120},
        skill_folder=dialect.shared_skills(workspace),
    )


def is_under_the_cli() -> bool:
    return os.environ.get("COPILOT_CLI") == "1"


def is_the_clis(payload: Mapping[str, Any]) -> bool:
    if path := dialect.transcript_named_in(payload):
        return path.endswith("/events.jsonl") or "/session-state/" in path
    time = payload.get("timestamp")
    return (
        isinstance(time, int)
        or any(field in payload for field in _CLI_FIELDS)
        or (time is not None and ("reason" in payload or is_under_the_cli()))
    )


def reply(event: Event, context: str, notice: str) -> dict[str, Any]:
    """The CLI reads the top-level form and VS Code the nested one. Each ignores the other's.

    Both are given both, since some of their payloads cannot be told apart.
    """
    nested = dialect.nested_reply(event, context, notice)
    return {"additionalContext": context, **nested} if "hookSpecificOutput" in nested else nested
