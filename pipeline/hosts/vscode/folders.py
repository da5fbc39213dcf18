"""Telling a chat's folder: from where VS Code stored it, and from the paths that it worked on."""

import re
from collections import Counter
from pathlib import Path

from pipeline.hosts import editors, vscode
from pipeline.hosts.reading import tools
from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import Record, text_at
from pipeline.hosts.vscode.storage import storage_of

_EDIT_WEIGHT = 100  # an edit says more than any likely number of reads


def roots_of(path: Path) -> list[str]:
    """The folders of the workspace in whose storage this file is."""
    storage = storage_of(path)
    if storage is None:
        return []
    if roots := editors.workspace_roots(storage):
        return roots
    # A second window's storage is `<id>-1`, and a remote host's is described on the client alone.
    name = re.sub(r"(?<=.)-[1-9]$", "", storage.name)
    parents = dict.fromkeys([storage.parent, *(place.folder for place in vscode.places())])
    return next(filter(None, (editors.workspace_roots(each / name) for each in parents)), [])


class Work:
    """In which of a workspace's roots a chat's tool calls worked."""

    def __init__(self, roots: list[str], dialogue: Dialogue) -> None:
        self._roots, self._dialogue = roots, dialogue
        self._weights: Counter[str] = Counter()

    def add(self, tool: str, arguments: Record) -> None:
        if len(self._roots) < 2:
            return
        entered = re.match(r"""cd ["']?([^"';&\n]+)""", tools.shell_command(arguments))
        named = text_at(arguments, "filePath") or text_at(arguments, "path")
        self._count([entered[1].rstrip() if entered else named], 1)
        self.add_edits(tools.edited_files(tool, arguments))

    def add_edits(self, paths: list[str]) -> None:
        self._count(paths, _EDIT_WEIGHT)

    def _count(self, paths: list[str], weight: int) -> None:
        for path in paths:
            if holders := [root for root in self._roots if editors.holds(root, path)]:
                self._weights[root := max(holders, key=len)] += weight
                self._dialogue.visit(root)

    def root(self) -> str:
        """The only root, or the one that was worked in most. Empty if nothing tells."""
        if len(self._roots) == 1:
            return self._roots[0]
        return max(self._weights, key=self._weights.__getitem__, default="")
