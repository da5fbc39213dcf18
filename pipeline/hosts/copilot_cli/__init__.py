"""The Copilot CLI, whose runtime is also VS Code's Copilot harness."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pipeline.hosts import copilot, dialect
from pipeline.hosts.host import Event, Instructions, Place, Setup
from pipeline.hosts.quirks import Quirks
from pipeline.model.session import Session

NAME = "copilot-cli"
LABEL = "Copilot CLI"
EVENTS = copilot.EVENTS
CONTEXT_LIMITS = dialect.UNLIMITED_CONTEXT


def places() -> list[Place]:
    state = copilot.home() / "session-state"
    return [Place(state, "*/events.jsonl"), Place(state, "*.jsonl")]


def is_present() -> bool:
    # The folder alone says nothing: VS Code's user hooks are in it too.
    signs = (copilot.home() / "session-state", copilot.home() / "config.json")
    return any(map(os.path.exists, signs)) or dialect.is_installed("copilot")


def setup(workspace: Path | None) -> Setup:
    return copilot.hook_setup(workspace)._replace(
        server_files=(
            workspace / ".mcp.json" if workspace else copilot.home() / "mcp-config.json",
        ),
        server_key="mcpServers",
        advice="The Copilot CLI runs a repository's hooks only once you trust its folder."
        if workspace
        else "",
    )


def instructions(root: Path) -> Instructions:
    files = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md")
    return Instructions(files, import_pattern=dialect.USUAL_IMPORT)


def sent(payload: Mapping[str, Any]) -> bool:
    return copilot.is_the_clis(payload)


def reply(event: Event, context: str, notice: str) -> dict[str, Any]:
    return copilot.reply(event, context, notice)


def _progress_lines(warning: str) -> list[dict[str, str]]:
    """The CLI shows only these, each on a line before the reply. VS Code would refuse it all."""
    return [{"type": "progress", "message": warning}] if copilot.is_under_the_cli() else []


QUIRKS = Quirks(warning_lines=_progress_lines)


def resume_command(session: Session) -> list[str]:
    return ["copilot", f"--resume={session.id}"]


def recognises(head: bytes) -> bool:
    from pipeline.hosts.copilot_cli import reader

    return reader.recognises(head)


def read(path: Path) -> Iterator[Session]:
    from pipeline.hosts.copilot_cli import reader

    return reader.read(path)
