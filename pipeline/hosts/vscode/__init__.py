"""GitHub Copilot Chat in VS Code."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pipeline.base.folders import user_path
from pipeline.hosts import copilot, dialect, editors
from pipeline.hosts.host import Event, Instructions, Place, Setup
from pipeline.hosts.quirks import Quirks
from pipeline.hosts.vscode import storage
from pipeline.model.session import Session

NAME = "vscode"
LABEL = "VS Code Copilot"
EVENTS = copilot.EVENTS
CONTEXT_LIMITS = dialect.UNLIMITED_CONTEXT

_PRODUCTS = ("Code", "Code - Insiders", "VSCodium", "Code - OSS")
_SERVERS = (".vscode-server", ".vscode-server-insiders", ".vscode-remote", ".vscodium-server")
_OTHER_LINUX_DATA = (
    ".var/app/com.visualstudio.code/config/Code",
    ".var/app/com.vscodium.codium/config/VSCodium",
    "snap/code/current/.config/Code",
    ".local/share/code-server",
)
_CHATS = "*/chatSessions/*.json*"
_TRANSCRIPTS = "*/GitHub.copilot-chat/transcripts/*.jsonl"


def places() -> list[Place]:
    """All chats come before all transcripts: a chat is the fuller copy, and names its aliases."""
    stores = _chosen("VSCODE_WORKSPACE_STORAGE_DIR")
    transcripts = _chosen("MEMPAL_VSCODE_TRANSCRIPTS_DIR")
    users = [] if stores or transcripts else all_user_folders()
    stores += [user / "workspaceStorage" for user in users]
    return [
        *(Place(folder, _CHATS) for folder in stores),
        *(Place(user / "globalStorage" / "emptyWindowChatSessions", "*.json*") for user in users),
        *(Place(folder, _TRANSCRIPTS) for folder in stores),
        *(Place(folder, "*.json*") for folder in transcripts),
    ]


def _chosen(variable: str) -> list[Path]:
    text = os.environ.get(variable)
    return [user_path(text, named_in=variable)] if text else []


def all_user_folders() -> list[Path]:
    """Under WSL, with those on the Windows side."""
    return _user_folders() + _windows_user_folders()


def _user_folders() -> list[Path]:
    """The `User` folder of each kind of VS Code that may be on this machine, likeliest first."""
    roots = [*_chosen("VSCODE_APPDATA"), editors.application_data()]
    data = [folder / "user-data" for folder in _chosen("VSCODE_PORTABLE")]
    data += [root / product for root in roots for product in _PRODUCTS]
    data += [Path.home() / server / "data" for server in _SERVERS]
    if sys.platform == "linux":
        data += [Path.home() / folder for folder in _OTHER_LINUX_DATA]
    return [folder / "User" for folder in data]


def _windows_user_folders() -> list[Path]:
    roots = editors.windows_application_data()
    return [root / product / "User" for root in roots for product in _PRODUCTS]


def is_present() -> bool:
    return any(map(os.path.isdir, _user_folders())) or dialect.is_installed("code")


def setup(workspace: Path | None) -> Setup:
    folders = [workspace / ".vscode"] if workspace else _profile_folders()
    shared = copilot.hook_setup(workspace)
    advice = "VS Code runs hooks and MCP servers only in a workspace that you have trusted."
    if not workspace and copilot.home() != Path.home() / ".copilot":
        advice += f" COPILOT_HOME is set: {_how_to_add_hooks(shared.hook_file.parent)}"
    return shared._replace(
        server_files=tuple(folder / "mcp.json" for folder in folders),
        server_key="servers",
        advice=advice,
    )


def _profile_folders() -> list[Path]:
    from pipeline.hosts.vscode import profiles

    users = list(filter(os.path.isdir, _user_folders())) or _user_folders()[:1]
    return [folder for user in users for folder in profiles.with_own_servers(user)]


def _how_to_add_hooks(folder: Path) -> str:
    """The setting takes only relative paths, and those that start with `~/`."""
    with suppress(ValueError):
        name = Path(os.path.normpath(folder)).relative_to(Path.home()).as_posix()
        return f'add `"~/{name}": true` to chat.hookFilesLocations.'
    return (
        f"VS Code reads hooks only from a workspace or your home folder, so link to {folder} "
        "from there, and add that link to chat.hookFilesLocations as `~/NAME`."
    )


def instructions(root: Path) -> Instructions:
    files = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "CLAUDE.local.md")
    return Instructions(files)


def sent(payload: Mapping[str, Any]) -> bool:
    if "/github.copilot-chat/" in dialect.transcript_named_in(payload).lower():
        return True
    is_like_ours = isinstance(payload.get("timestamp"), str) or "hookEventName" in payload
    return is_like_ours and not copilot.is_the_clis(payload)


def reply(event: Event, context: str, notice: str) -> dict[str, Any]:
    return copilot.reply(event, context, notice)


def _roots(transcript: Path) -> list[str]:
    from pipeline.hosts.vscode.folders import roots_of

    return roots_of(transcript)


QUIRKS = Quirks(
    warns_of_notices=True,
    last_reset=storage.last_reset,
    is_subagents=storage.is_subagents,
    fuller_copies=storage.chats_beside,
    roots=_roots,
)


def resume_command(session: Session) -> list[str]:
    return []


def recognises(head: bytes) -> bool:
    from pipeline.hosts.vscode import reader

    return reader.recognises(head)


def read(path: Path) -> Iterator[Session]:
    from pipeline.hosts.vscode import reader

    return reader.read(path)
