"""pi. An extension calls our hooks."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pipeline.hosts import dialect
from pipeline.hosts.host import Event, Instructions, Place, Setup
from pipeline.model.session import Session

NAME = "pi"
LABEL = "pi"
EVENTS = dialect.WITHOUT_COMPACTION
CONTEXT_LIMITS = dialect.UNLIMITED_CONTEXT

_INSTRUCTION_FILES = ("AGENTS.override.md", "AGENTS.md", "CLAUDE.md")  # it loads the first


def home() -> Path:
    return dialect.folder_from("PI_CODING_AGENT_DIR", Path.home() / ".pi" / "agent")


def places() -> list[Place]:
    """A folder of the person's choice holds the chats of all projects side by side."""
    usual = home() / "sessions"
    setting = dialect.setting(home() / "settings.json", "sessionDir")
    named = Path(os.path.expanduser(setting)) if isinstance(setting, str) else usual
    chosen = dialect.folder_from("PI_CODING_AGENT_SESSION_DIR", named)
    own = [Place(chosen, "*.jsonl")] if chosen != usual and chosen.is_absolute() else []
    return [Place(usual, "*/*.jsonl"), *own]


def is_present() -> bool:
    return os.path.isdir(home()) or dialect.is_installed("pi")


def setup(workspace: Path | None) -> Setup:
    folder = workspace / ".pi" if workspace else home()
    return Setup(
        hook_file=folder / "extensions" / "palace-keeper.js",
        hook_shape="plugin",
        plugin="pi.js",
        server_files=(folder / "mcp.json",),
        server_key="mcpServers",
        server_entry=lambda usual: {**usual, "exposure": "direct"},  # else only scripts have it
        timeouts=dict.fromkeys(EVENTS, 10),
        skill_folder=dialect.shared_skills(workspace),
        advice="pi loads a project's extensions and servers once you trust it."
        if workspace
        else "",
    )


def instructions(root: Path) -> Instructions:
    present = [name for name in _INSTRUCTION_FILES if os.path.isfile(root / name)]
    return Instructions(tuple(present[:1]))


def sent(payload: Mapping[str, Any]) -> bool:
    return dialect.plugin_of(payload) == NAME


def reply(event: Event, context: str, notice: str) -> dict[str, Any]:
    return dialect.nested_reply(event, context, notice)


def resume_command(session: Session) -> list[str]:
    return ["pi", "--session", session.id]


def recognises(head: bytes) -> bool:
    from pipeline.hosts.pi import reader

    return reader.recognises(head)


def read(path: Path) -> Iterator[Session]:
    from pipeline.hosts.pi import reader

    return reader.read(path)
