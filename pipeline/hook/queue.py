"""Work that waits for a background process: one small file for each note, with no chat text."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from pipeline import folders
from pipeline.files import write_private

# Each lane has at most one process, so that slow work in one holds up no other.
Lane = Literal["capture", "compaction", "miner", "team"]
LANES: tuple[Lane, ...] = ("capture", "compaction", "miner", "team")
Tray = Literal[Lane, "failed"]  # a failed note waits for the next sweep


class Note(NamedTuple):
    """A hook's payload, cut down to what finds the transcript. Or a request to the miner."""

    hook_event_name: str = ""
    host: str = ""
    session_id: str = ""
    transcript_path: str = ""
    cwd: str = ""
    key: str = ""  # the session to mine; without one, all that the palace lacks


def add(tray: Tray, note: Note) -> Path:
    path = _folder(tray) / f"{time.time_ns()}-{os.urandom(4).hex()}.json"
    fields = {name: value for name, value in note._asdict().items() if value}
    write_private(path, json.dumps(fields), durable=False)
    return path


def waiting(tray: Tray) -> list[Path]:
    """The notes, oldest first."""
    with suppress(FileNotFoundError, NotADirectoryError):
        names = sorted(name for name in os.listdir(_folder(tray)) if name.endswith(".json"))
        return [_folder(tray) / name for name in names]
    return []


def size() -> int:
    """How many hook calls are not yet dealt with."""
    return len(waiting("capture")) + len(waiting("compaction"))


def _folder(tray: Tray) -> Path:
    return folders.run() / "queue" / tray
