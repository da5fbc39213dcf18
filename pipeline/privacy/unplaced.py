"""Where an excluded project keeps transcripts that do not say whose they are.

On a remote host only a hook's payload links VS Code's workspace storage to a project. Without
this record, a reseed would file that project's chats as unassigned.
"""

import os
from pathlib import Path

from pipeline.archive import ledger

PAGE = "unplaced"


def remember(transcript: str, folder: str) -> None:
    storage = _storage_of(transcript)
    if storage and ledger.read(PAGE).get(storage) != folder:
        with ledger.editing(PAGE) as folders:
            folders[storage] = folder


def folder_of(transcript: Path) -> str:
    storage = _storage_of(str(transcript))
    return str(ledger.read(PAGE).get(storage, "")) if storage else ""


def _storage_of(transcript: str) -> str:
    if "workspaceStorage" not in transcript:
        return ""
    return os.path.normcase(os.path.dirname(os.path.realpath(transcript)))
