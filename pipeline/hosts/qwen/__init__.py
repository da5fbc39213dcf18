"""Qwen Code. It began as a fork of the Gemini CLI, and has taken over Claude Code's hooks."""

import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pipeline.hosts import dialect, gemini
from pipeline.hosts.host import Allowing, Event, Instructions, Place, Setup
from pipeline.hosts.quirks import Quirks
from pipeline.model.session import Session

NAME = "qwen"
LABEL = "Qwen Code"
EVENTS = dialect.USUAL_EVENTS
CONTEXT_LIMITS = dialect.UNLIMITED_CONTEXT
QUIRKS = Quirks(forgets_brief=True, is_lookalike=True)


def home() -> Path:
    return dialect.folder_from("QWEN_HOME", Path.home() / ".qwen")


def places() -> list[Place]:
    runtime = dialect.folder_from("QWEN_RUNTIME_DIR", home())
    return [Place(runtime / "projects", "*/chats/*.jsonl")]


def is_present() -> bool:
    return os.path.isdir(home()) or dialect.is_installed("qwen")


def setup(workspace: Path | None) -> Setup:
    settings = (workspace / ".qwen" if workspace else home()) / "settings.json"
    return Setup(
        hook_file=settings,
        hook_shape="nested",
        hook_shell="powershell" if sys.platform == "win32" else "",  # it would take cmd.exe
        server_files=(settings,),
        server_key="mcpServers",
        server_entry=lambda usual: {**usual, "alwaysLoadTools": True},
        server_preamble={"$version": 4},
        # Every release reads a number of 1000 or more as milliseconds.
        timeouts={**dict.fromkeys(EVENTS, 10_000), "PreCompact": 120_000},
        skill_folder=dialect.shared_skills(workspace),
        allowing=Allowing(
            home() / "settings.json", ("permissions", "allow"), "mcp__palace-keeper__"
        ),
        advice="Qwen Code starts a project's MCP servers once you approve them."
        if workspace
        else "",
    )


def instructions(root: Path) -> Instructions:
    chosen = gemini.context_files(root / ".qwen") or gemini.context_files(home())
    return Instructions(
        files=chosen or ("QWEN.md", "AGENTS.md"),
        import_pattern=r"(?<!\S)@([./A-Za-z][^\s\0]*)",
        import_file="QWEN.md",
    )


def sent(payload: Mapping[str, Any]) -> bool:
    chat = payload.get("session_id")
    is_running = bool(chat) and chat == os.environ.get("QWEN_CODE_SESSION_ID")
    *_, folder, name = f"/{dialect.transcript_named_in(payload)}".split("/")
    return is_running or (folder, name) == ("chats", f"{chat}.jsonl")


def reply(event: Event, context: str, notice: str) -> dict[str, Any]:
    return dialect.nested_reply(event, context, notice)


def resume_command(session: Session) -> list[str]:
    return ["qwen", "--resume", session.id]


def recognises(head: bytes) -> bool:
    from pipeline.hosts.qwen import reader

    return reader.recognises(head)


def read(path: Path) -> Iterator[Session]:
    from pipeline.hosts.qwen import reader

    return reader.read(path)
