"""The Copilot CLI, whose runtime is also VS Code's Copilot harness."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pipeline.hosts import dialect
from pipeline.hosts.host import Event, Instructions, Place, Setup
from pipeline.model.session import Session

NAME = "copilot-cli"
LABEL = "Copilot CLI"
EVENTS = dialect.USUAL_EVENTS
CONTEXT_LIMITS = dialect.UNLIMITED_CONTEXT

_OWN_FIELDS = ("initial_prompt", "initialPrompt", "stop_reason", "stopReason", "parent_agent_id")


def home() -> Path:
    return dialect.folder_from("COPILOT_HOME", Path.home() / ".copilot")


def places() -> list[Place]:
    state = home() / "session-state"
    return [Place(state, "*/events.jsonl"), Place(state, "*.jsonl")]


def is_present() -> bool:
    # The folder alone says nothing: VS Code's user hooks are in it too.
    signs = (home() / "session-state", home() / "config.json")
    return any(map(os.path.exists, signs)) or dialect.is_installed("copilot")


def setup(workspace: Path | None) -> Setup:
    return Setup(
        hook_file=(workspace / ".github" if workspace else home()) / "hooks" / "mempalace.json",
        hook_shape="copilot",
        server_files=(workspace / ".mcp.json" if workspace else home() / "mcp-config.json",),
        server_key="mcpServers",
        timeouts={**dict.fromkeys(EVENTS, 10), "Stop": 120, "PreCompact": 120},
        advice="The Copilot CLI runs a repository's hooks only once you trust its folder."
        if workspace
        else "",
    )


def instructions(root: Path) -> Instructions:
    files = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md")
    return Instructions(files, import_pattern=dialect.USUAL_IMPORT)


def sent(payload: Mapping[str, Any]) -> bool:
    if path := dialect.transcript_named_in(payload):
        return path.endswith("/events.jsonl") or "/session-state/" in path
    time = payload.get("timestamp")
    return (
        isinstance(time, int)
        or any(field in payload for field in _OWN_FIELDS)
        or (time is not None and ("reason" in payload or os.environ.get("COPILOT_CLI") == "1"))
    )


def reply(event: Event, context: str, notice: str) -> dict[str, Any]:
    """The CLI reads the top-level form and VS Code the nested one. Each ignores the other's."""
    nested = dialect.nested_reply(event, context, notice)
    return {"additionalContext": context, **nested} if "hookSpecificOutput" in nested else nested


def progress_lines(warning: str) -> list[dict[str, str]]:
    """The CLI shows only these, each on a line before the reply. VS Code would refuse it all."""
    is_read_by_the_cli = os.environ.get("COPILOT_CLI") == "1"
    return [{"type": "progress", "message": warning}] if warning and is_read_by_the_cli else []


def resume_command(session: Session) -> list[str]:
    return ["copilot", f"--resume={session.id}"]


def recognises(head: bytes) -> bool:
    from pipeline.hosts.copilot_cli import reader

    return reader.recognises(head)


def read(path: Path) -> Iterator[Session]:
    from pipeline.hosts.copilot_cli import reader

    return reader.read(path)
