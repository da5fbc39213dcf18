"""Claude Code."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pipeline.hosts import dialect
from pipeline.hosts.host import Allowing, Event, Instructions, Place, Setup
from pipeline.hosts.quirks import Quirks
from pipeline.model.session import Session

NAME = "claude-code"
LABEL = "Claude Code"
EVENTS = dialect.USUAL_EVENTS
CONTEXT_LIMITS: Mapping[Event, float] = dict.fromkeys(dialect.UNLIMITED_CONTEXT, 10_000)


def home() -> Path:
    return dialect.folder_from("CLAUDE_CONFIG_DIR", Path.home() / ".claude")


def places() -> list[Place]:
    return [Place(home() / "projects", "*/*.jsonl")]


def is_present() -> bool:
    return os.path.isdir(home()) or dialect.is_installed("claude")


def setup(workspace: Path | None) -> Setup:
    own_servers = dialect.folder_from("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"
    return Setup(
        hook_file=(workspace / ".claude" if workspace else home()) / "settings.json",
        hook_shape="nested",
        server_files=(workspace / ".mcp.json" if workspace else own_servers,),
        server_key="mcpServers",
        timeouts={**dict.fromkeys(EVENTS, 10), "PreCompact": 120},
        skill_folder=(workspace / ".claude" if workspace else home()) / "skills",
        allowing=Allowing(
            home() / "settings.json", ("permissions", "allow"), "mcp__palace-keeper__"
        ),
        advice="Claude Code runs hooks only in a folder that you have trusted.",
    )


def instructions(root: Path) -> Instructions:
    # Not in CLAUDE.md: the Copilot CLI follows an import there and pays for the log twice, and a
    # new CLAUDE.md stops Claude Code from loading AGENTS.md.
    rules = ".claude/rules/palace-keeper.md"
    return Instructions(
        files=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", rules),
        import_pattern=dialect.USUAL_IMPORT,
        import_file=rules,
        import_limit=os.environ.get("CLAUDE_PROJECT_DIR", ""),  # where the chat was started
    )


def sent(payload: Mapping[str, Any]) -> bool:
    return "session_id" in payload and "timestamp" not in payload


def reply(event: Event, context: str, notice: str) -> dict[str, Any]:
    return dialect.nested_reply(event, context, notice)


def resume_command(session: Session) -> list[str]:
    return ["claude", "--resume", session.id]


def recognises(head: bytes) -> bool:
    from pipeline.hosts.claude_code import reader

    return reader.recognises(head)


def read(path: Path) -> Iterator[Session]:
    from pipeline.hosts.claude_code import reader

    return reader.read(path)


def _read_on(path: Path, earlier: bytes, rest: bytes, offset: int) -> Session | None:
    from pipeline.hosts.claude_code import reader

    return reader.read_on(path, earlier, rest, offset)


QUIRKS = Quirks(read_on=_read_on)
