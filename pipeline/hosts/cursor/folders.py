"""The folder that one of Cursor's project names stands for.

The name keeps only a path's Latin letters and digits, so only the disk can say which path it was.
"""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pipeline.hosts.reading.fields import text_at
from pipeline.hosts.reading.records import Records


def folder_named(project: Path) -> str:
    """The one folder that fits the name. None is better than another project's."""
    with suppress(OSError):
        for record in Records(project / ".workspace-trusted"):
            if folder := text_at(record, "workspacePath"):
                return folder
    words = _words(project.name)
    if not words:
        return ""
    is_windows = sys.platform == "win32"
    found = list(
        _search(f"{words[0].upper()}:\\", words[1:]) if is_windows else _search("/", words)
    )
    # A subfolder whose name left no trace is still its parent's project, unless it is a repository.
    tops = [
        folder
        for folder in found
        if os.path.exists(os.path.join(folder, ".git")) or os.path.dirname(folder) not in found
    ]
    return tops[0] if len(set(map(os.path.realpath, tops))) == 1 else ""


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", name.lower())


def _search(folder: str, words: list[str]) -> Iterator[str]:
    """Each folder from here down whose path adds just these words."""
    if not words:
        yield folder
    entries = []
    with suppress(OSError), os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        own = _words(entry.name)
        # A link whose name uses up no word could lead round in a circle.
        if own == words[: len(own)] and os.path.isdir(entry) and (own or not entry.is_symlink()):
            yield from _search(entry.path, words[len(own) :])
