"""What several hosts do alike: their folders, their payloads and their replies."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pipeline.base.text import decode
from pipeline.hosts.host import Event

USUAL_EVENTS: Mapping[Event, str] = {
    "SessionStart": "SessionStart",
    "UserPromptSubmit": "UserPromptSubmit",
    "Stop": "Stop",
    "PreCompact": "PreCompact",
    "SessionEnd": "SessionEnd",
}
# For a host whose compactions take nothing out of its files, so nothing has to be saved first.
WITHOUT_COMPACTION: Mapping[Event, str] = {
    event: spelling for event, spelling in USUAL_EVENTS.items() if event != "PreCompact"
}
# At any other event, context is ignored or sends the model back to work.
UNLIMITED_CONTEXT: Mapping[Event, float] = {
    "SessionStart": float("inf"),
    "UserPromptSubmit": float("inf"),
}
USUAL_IMPORT = r"(?<!\S)@((?:\\ |[^\s\0])+)"  # `@path`, with a backslash before each space


def folder_from(variable: str, default: Path) -> Path:
    """The folder that a host's own variable names, if it is set."""
    chosen = os.environ.get(variable)
    return Path(os.path.abspath(os.path.expanduser(chosen))) if chosen else default


def setting(file: Path, *keys: str) -> object:
    """A value in a host's JSON settings. None if it is not set, or they cannot be read."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if f'"{keys[-1]}"' in (text := decode(file.read_bytes())):
            from pipeline.base import jsonc

            value = jsonc.parse(text).value
            for key in keys:
                value = value[key]
            return value
    return None


def shared_skills(workspace: Path | None) -> Path:
    """The folder of skills that most hosts read."""
    return (workspace or Path.home()) / ".agents" / "skills"


def is_installed(program: str) -> bool:
    from shutil import which

    return which(program) is not None


def plugin_of(payload: Mapping[str, Any]) -> object:
    """The name of the host whose plugin wrote this payload, if one of ours did."""
    return payload.get("palace_keeper_plugin")


def transcript_named_in(payload: Mapping[str, Any]) -> str:
    """The payload's transcript path, with forward slashes. Empty if it has none."""
    path = payload.get("transcript_path") or payload.get("transcriptPath")
    return path.replace("\\", "/") if isinstance(path, str) else ""


def nested_reply(event: Event, context: str, notice: str, *, spelling: str = "") -> dict[str, Any]:
    """The reply that Claude Code defined and most others took over."""
    reply: dict[str, Any] = {"systemMessage": notice} if notice else {}
    if context and event in UNLIMITED_CONTEXT:
        reply["hookSpecificOutput"] = {
            "hookEventName": spelling or event,
            "additionalContext": context,
        }
    return reply
