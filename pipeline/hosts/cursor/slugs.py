"""Finding the folder that one of Cursor's project names stands for."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from pipeline.hosts.reading.fields import text_at
from pipeline.hosts.reading.records import Records


def folder_named(project: Path) -> str:
    """The name is a path with `-` for each other sign, so only the disk can say which path."""
    with suppress(OSError):
        for record in Records(project / ".workspace-trusted"):
            if folder := text_at(record, "workspacePath"):
                return folder
    words = _words(project.name)
    if sys.platform == "win32" and words:
        return _search(f"{words[0].upper()}:\\", words[1:])
    return _search("/", words) if words else ""


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", name.lower())


def _search(folder: str, words: list[str]) -> str:
    if not words:
        return folder if os.path.isdir(folder) else ""
    with suppress(OSError):
        for name in sorted(os.listdir(folder), reverse=True):  # `shop-api` before `shop/api`
            own = _words(name)
            fits = own and own == words[: len(own)]
            if fits and (found := _search(os.path.join(folder, name), words[len(own) :])):
                return found
    return ""
