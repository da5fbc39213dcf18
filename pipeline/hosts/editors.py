"""Where VS Code and the editors built on it keep their data, and what their URIs mean."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pipeline.hosts.dialect import folder_from

WINDOWS_DRIVES = Path("/mnt")  # as WSL mounts them


def application_data() -> Path:
    """The folder in which a desktop editor makes one of its own name."""
    if sys.platform == "win32":
        return folder_from("APPDATA", Path.home() / "AppData" / "Roaming")
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support"
    return folder_from("XDG_CONFIG_HOME", Path.home() / ".config")


def windows_application_data() -> Iterator[Path]:
    """Under WSL, the same on the Windows side: the editor keeps its chats there."""
    if not (os.environ.get("WSL_DISTRO_NAME") or os.environ.get("WSL_INTEROP")):
        return
    # An administrator can read every profile, so take only one that is shown to be this person's.
    hints = os.pathsep.join(os.environ.get(name, "") for name in ("USERPROFILE", "APPDATA", "PATH"))
    own = re.findall(rf"{re.escape(str(WINDOWS_DRIVES))}/[a-z]/Users/[^/:]+", hints)
    for profile in list(map(Path, dict.fromkeys(own))) or _likely_profiles():
        yield profile / "AppData" / "Roaming"


def _likely_profiles() -> list[Path]:
    built_in = ("All Users", "Default", "Default User", "Public")
    with suppress(OSError):
        profiles = [
            profile
            for profile in (WINDOWS_DRIVES / "c" / "Users").iterdir()
            if profile.name not in built_in and os.path.isdir(profile / "AppData" / "Roaming")
        ]
        login = os.environ.get("USER", "").casefold()
        return [p for p in profiles if len(profiles) == 1 or p.name.casefold() == login]
    return []


def path_of(uri: str) -> str:
    """The path in a `file:` or `vscode-remote:` URI. It may be on another machine."""
    from urllib.parse import unquote

    match = re.fullmatch(r"(?s)([a-z][a-z0-9+.-]+)://([^/]*)(/.*)?", uri)
    if not match:
        return uri
    scheme, authority, path = match[1], unquote(match[2]), unquote(match[3] or "")
    if scheme == "file" and authority:
        is_wsl = authority.lower() in ("wsl$", "wsl.localhost") and sys.platform != "win32"
        return "/" + path[1:].partition("/")[2] if is_wsl else f"//{authority}{path}"
    return without_slash_before_drive(path)


def without_slash_before_drive(path: str) -> str:
    return path[1:] if re.match(r"/[A-Za-z]:(/|$)", path) else path


def comparable(path: str) -> str:
    """One spelling of a path, which the editor and the model write differently on Windows."""
    is_windows = re.match(r"[A-Za-z]:|\\\\", path)
    return (path.replace("\\", "/").lower() if is_windows else path).rstrip("/")


def holds(folder: str, path: str) -> bool:
    return f"{comparable(path)}/".startswith(f"{comparable(folder)}/")


def workspace_folder(storage: Path) -> str:
    return next(iter(workspace_roots(storage)), "")


def workspace_roots(storage: Path) -> list[str]:
    """The folders that were open in the window to which a `workspaceStorage/<id>` belongs."""
    # A server has only `meta.json`, which names a workspace file but not a single folder.
    described = settings_in(storage / "workspace.json") or settings_in(storage / "meta.json")
    if folder := _path_at(described, "folder"):
        return [folder]
    if not (workspace_file := _path_at(described, "workspace", "configuration")):
        return []
    parent, listed = os.path.dirname(workspace_file), settings_in(Path(workspace_file))
    entries = listed["folders"] if isinstance(listed.get("folders"), list) else []
    return [
        root if re.match(r"[A-Za-z]:", root) else os.path.normpath(os.path.join(parent, root))
        for entry in entries
        if (root := _path_at(entry, "path", "uri"))
    ] or [parent]


def settings_in(path: Path) -> dict[str, Any]:
    """The object in one of the editor's JSON files. Empty if it cannot be read."""
    from pipeline.base import jsonc
    from pipeline.base.errors import UserError
    from pipeline.base.text import read_users_text

    with suppress(OSError, ValueError, UserError):
        if path.is_file() and isinstance(value := jsonc.parse(read_users_text(path)).value, dict):
            return value
    return {}


def _path_at(entry: object, *keys: str) -> str:
    values = map(entry.get, keys) if isinstance(entry, dict) else ()
    return next((path_of(value) for value in values if isinstance(value, str)), "")
