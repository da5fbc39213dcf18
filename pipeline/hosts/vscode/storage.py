"""Telling a chat's folder from where VS Code stored it."""

import os
import re
from pathlib import Path

from pipeline.hosts import editors, vscode


def is_in_storage(path: Path) -> bool:
    return _storage_of(path) is not None


def folder_of(path: Path) -> str:
    storage = _storage_of(path)
    if storage is None:
        return ""
    if folder := editors.workspace_folder(storage):
        return folder
    # A second window's storage is `<id>-1`, and a remote host's is described on the client alone.
    name = re.sub(r"(?<=.)-[1-9]$", "", storage.name)
    roots = dict.fromkeys([storage.parent, *(place.folder for place in vscode.places())])
    return next(filter(None, (editors.workspace_folder(root / name) for root in roots)), "")


def _storage_of(path: Path) -> Path | None:
    for folder in (path.absolute().parent, Path(os.path.realpath(path)).parent):
        if folder.name == "chatSessions":
            return folder.parent
        if folder.parent.name.lower() == "github.copilot-chat":
            return folder.parent.parent
    return None
