"""Background work: a file for each note, with no chat text, and a process for each lane.

Whoever adds a note calls `start` afterwards, and the process looks at its queue once more after it
has let go of its lock. So one of the two always sees the note.
"""

import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from pipeline.base import folders, locks
from pipeline.base.files import make_private_folder, write_private
from pipeline.hook import spawning

# Each lane has at most one process, so that slow work in one holds up no other.
Lane = Literal["capture", "compaction", "embedder", "miner", "mirror", "team"]
LANES: tuple[Lane, ...] = ("capture", "compaction", "embedder", "miner", "mirror", "team")
Tray = Literal[Lane, "failed"]  # a failed note waits for the next sweep


class Note(NamedTuple):
    """A hook's payload, cut down to what finds the transcript. Or a request to the miner."""

    hook_event_name: str = ""
    host: str = ""
    session_id: str = ""
    transcript_path: str = ""
    cwd: str = ""
    key: str = ""  # the session to mine; without one, all that the palace lacks
    shape: str = ""  # the whole payload as JSON, with every value blanked; see `payload.shape_of`


def add(tray: Tray, note: Note) -> Path:
    path = _folder(tray) / f"{time.time_ns()}-{os.urandom(4).hex()}.json"
    fields = {name: value for name, value in note._asdict().items() if value}
    write_private(path, json.dumps(fields), durable=False)
    return path


def waiting(tray: Tray) -> list[Path]:
    """The notes, oldest first. Not by `files_in`, for which an unreadable queue is an empty one."""
    with suppress(FileNotFoundError, NotADirectoryError):
        names = sorted(name for name in os.listdir(_folder(tray)) if name.endswith(".json"))
        return [_folder(tray) / name for name in names]
    return []


def size() -> int:
    """How many hook calls are not yet dealt with."""
    return len(waiting("capture")) + len(waiting("compaction"))


def _folder(tray: Tray) -> Path:
    return folders.run() / "queue" / tray


def start_mining(keys: Iterable[str] | None = None) -> None:
    """Have these sessions mined in the background, or all that the palace lacks."""
    for key in [""] if keys is None else keys:
        add("miner", Note(key=key))
    start("miner")


def is_running(lane: Lane) -> bool:
    return locks.is_held(lane_lock(lane))


def lane_lock(lane: Lane) -> str:
    return spawning.lane_lock(lane)


def start(lane: Lane) -> None:
    """Start the lane's process, unless it is running."""
    make_private_folder(folders.run() / "locks")
    spawning.start(lane, str(folders.home()))
