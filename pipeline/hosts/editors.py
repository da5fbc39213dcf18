"""Where VS Code and the editors built on it keep their data, and what their URIs mean."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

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


def workspace_folder(storage: Path) -> str:
    """The folder that was open in the window to which a `workspaceStorage/<id>` belongs."""
    described = _settings_in(storage / "workspace.json")
    if folder := _text_of("folder", described):
        return path_of(folder)
    workspace_file = path_of(
        _text_of("workspace", described) or _text_of("configuration", described)
    )
    if not workspace_file:
        return ""
    # A workspace file lists several folders. Chats and hooks run in the first.
    listed = _settings_in(Path(workspace_file)).partition('"folders"')[2]
    first = path_of(_text_of("path|uri", listed))
    if re.match(r"[A-Za-z]:", first):
        return first
    parent = os.path.dirname(workspace_file)
    return os.path.normpath(os.path.join(parent, first)) if first else parent


def _settings_in(path: Path) -> str:
    """A small JSON file's text without its comments. Empty if it cannot be read."""
    from pipeline.base.errors import UserError
    from pipeline.base.text import read_users_text

    with suppress(OSError, ValueError, UserError):
        if path.is_file():
            return re.sub(
                r'("(?:[^"\\\n]|\\.)*")|//.*|/\*[\s\S]*?\*/', r"\1", read_users_text(path)
            )
    return ""


def _text_of(keys: str, settings: str) -> str:
    import json

    if match := re.search(rf'"(?:{keys})"\s*:\s*("(?:[^"\\]|\\.)*")', settings):
        with suppress(ValueError):
            return str(json.loads(match[1]))
    return ""
