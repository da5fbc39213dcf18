"""The Codex CLI."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pipeline.hosts import dialect
from pipeline.hosts.host import Event, Instructions, Place, Setup
from pipeline.hosts.quirks import Quirks
from pipeline.model.session import Session

NAME = "codex"
LABEL = "Codex CLI"
EVENTS = dialect.USUAL_EVENTS
CONTEXT_LIMITS: Mapping[Event, float] = dict.fromkeys(dialect.UNLIMITED_CONTEXT, 10_000)


def home() -> Path:
    return dialect.folder_from("CODEX_HOME", Path.home() / ".codex")


def places() -> list[Place]:
    return [
        Place(home() / "sessions", "*/*/*/rollout-*.jsonl*"),
        Place(home() / "sessions", "rollout-*.jsonl*"),
        Place(home() / "archived_sessions", "rollout-*.jsonl*"),
    ]


def is_present() -> bool:
    return os.path.isdir(home()) or dialect.is_installed("codex")


def setup(workspace: Path | None) -> Setup:
    folder = workspace / ".codex" if workspace else home()
    return Setup(
        hook_file=folder / "hooks.json",
        hook_shape="nested",
        server_files=(folder / "config.toml",),
        server_key="mcp_servers",
        server_entry=dict,
        timeouts={**dict.fromkeys(EVENTS, 10), "PreCompact": 120, "SessionEnd": 3},  # its most
        skill_folder=dialect.shared_skills(workspace),
        advice="Codex skips hooks until you trust them: start `codex` and review them when asked.",
        # It waits one second otherwise. The only setting for one server, `required`, would stop
        # Codex from starting for a teammate who has not installed us.
        server_wait=("mcp_optional_startup_grace_ms", 10_000),
        trusts_by_position=True,
    )


def instructions(root: Path) -> Instructions:
    return Instructions(("AGENTS.md",))


def sent(payload: Mapping[str, Any]) -> bool:
    name = dialect.transcript_named_in(payload).rpartition("/")[2]
    return name.startswith("rollout-") or (not name and "turn_id" in payload)


def reply(event: Event, context: str, notice: str) -> dict[str, Any]:
    # It rejects a reply with any key that it does not know.
    return dialect.nested_reply(event, context, notice)


def resume_command(session: Session) -> list[str]:
    return ["codex", "resume", session.id]


def recognises(head: bytes) -> bool:
    from pipeline.hosts.codex import reader

    return reader.recognises(head)


def read(path: Path) -> Iterator[Session]:
    from pipeline.hosts.codex import reader

    return reader.read(path)


def _renamings(file: str) -> str:
    if f"{os.sep}rollout-" not in file:
        return ""
    from pipeline.hosts.codex.names import names_of

    return str(len(names_of(file, file.removesuffix(".zst").removesuffix(".jsonl")[-36:])))


QUIRKS = Quirks(side_stamp=_renamings)
