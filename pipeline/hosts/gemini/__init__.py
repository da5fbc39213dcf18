"""The Gemini CLI."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pipeline.hosts import dialect
from pipeline.hosts.host import Allowing, Event, Instructions, Place, Setup
from pipeline.model.session import Session

NAME = "gemini"
LABEL = "Gemini CLI"
# Its PreCompress fires before every model call, so it is no sign of a compaction.
EVENTS: Mapping[Event, str] = {
    "SessionStart": "SessionStart",
    "UserPromptSubmit": "BeforeAgent",
    "Stop": "AfterAgent",
    "SessionEnd": "SessionEnd",
}
CONTEXT_LIMITS = dialect.UNLIMITED_CONTEXT


def home() -> Path:
    return dialect.folder_from("GEMINI_CLI_HOME", Path.home()) / ".gemini"


def places() -> list[Place]:
    return [Place(home() / "tmp", "*/chats/session-*.json*")]


def is_present() -> bool:
    return os.path.isdir(home()) or dialect.is_installed("gemini")


def setup(workspace: Path | None) -> Setup:
    settings = (workspace / ".gemini" if workspace else home()) / "settings.json"
    return Setup(
        hook_file=settings,
        hook_shape="nested",
        server_files=(settings,),
        server_key="mcpServers",
        timeouts=dict.fromkeys(EVENTS, 10_000),  # milliseconds
        skill_folder=dialect.shared_skills(workspace),
        allowing=Allowing(home() / "policies/palace-keeper.toml", template="gemini-policy.toml"),
        advice="Gemini runs a project's hooks only in a trusted folder, once you approve them."
        if workspace
        else "",
    )


def instructions(root: Path) -> Instructions:
    """Older versions load the files of `context.fileName` in place of GEMINI.md.

    Newer ones load both, so only the named files can be counted on.
    """
    chosen = context_files(root / ".gemini") or context_files(home())
    return Instructions(
        files=chosen or ("GEMINI.md",),
        import_pattern=r"(?<!\S)@([^\s\0]+)",  # it has no way to escape a space
        import_file="GEMINI.md",
    )


def context_files(folder: Path) -> tuple[str, ...]:
    """The instruction files that the settings in this folder name."""
    names = dialect.setting(folder / "settings.json", "context", "fileName")
    listed = names if isinstance(names, list) else [names]
    stripped = (name.strip() for name in listed if isinstance(name, str))
    return tuple(os.path.normpath(name) for name in stripped if name)


def sent(payload: Mapping[str, Any]) -> bool:
    if payload.get("hook_event_name") in ("BeforeAgent", "AfterAgent", "PreCompress"):
        return True
    running = os.environ.get("GEMINI_SESSION_ID")
    is_running = bool(running) and running == payload.get("session_id")
    return is_running or "/chats/session-" in dialect.transcript_named_in(payload)


def reply(event: Event, context: str, notice: str) -> dict[str, Any]:
    """It may put the context into the prompt, and then attaches the file behind each `@path`."""
    context = re.sub(r"(?<!\\)@", r"\\@", context)
    return dialect.nested_reply(event, context, notice, spelling=EVENTS.get(event, ""))


def resume_command(session: Session) -> list[str]:
    return ["gemini", "--resume", session.id]


def recognises(head: bytes) -> bool:
    from pipeline.hosts.gemini import reader

    return reader.recognises(head)


def read(path: Path) -> Iterator[Session]:
    from pipeline.hosts.gemini import reader

    return reader.read(path)
