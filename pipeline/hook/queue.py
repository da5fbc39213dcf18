"""Background work: a file for each note, with no chat text, and a process for each lane.

A lane's process outlives the host and holds nothing of it. Whoever adds a note calls `start`
afterwards, and the process looks at its queue once more after it has let go of its lock. So one of
the two always sees the note.
"""

import json
import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from pipeline.base import folders, locks
from pipeline.base.files import make_private_folder, write_private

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


IN_BACKGROUND = "PALACE_KEEPER_BACKGROUND"  # set for all that we start, where hooks do nothing
NICENESS = 10

_CREDENTIALS = ("KEY", "TOKEN", "SECRET", "PASS", "CREDENTIAL", "AUTH", "HEADER", "COOKIE", "_PAT")
_NEEDED = ("PALACE_KEEPER_", "MEMPALACE_", "PG", "HF_")  # by us, the palace or its model


def start_mining(keys: Iterable[str] | None = None) -> None:
    """Have these sessions mined in the background, or all that the palace lacks."""
    for key in [""] if keys is None else keys:
        add("miner", Note(key=key))
    start("miner")


def is_running(lane: Lane) -> bool:
    return locks.is_held(lane_lock(lane))


def lane_lock(lane: Lane) -> str:
    return f"lane-{lane}"


def start(lane: Lane) -> None:
    """Start the lane's process, unless it is running."""
    # `-m` imports from the current folder first, so it must be ours and never a repository.
    folder = make_private_folder(folders.run() / "locks")
    command = [sys.executable, "-m", "pipeline.capture", lane]
    _spawn(lane, command, folder, is_awaited=lane == "compaction")


def background_environment() -> dict[str, str]:
    """Ours, without the credentials that the host passed on."""
    kept = {name: value for name, value in os.environ.items() if not _is_credential(name.upper())}
    return kept | {"PALACE_KEEPER_HOME": str(folders.home()), IN_BACKGROUND: "1"}


def _is_credential(name: str) -> bool:
    if name.startswith(_NEEDED):
        return False
    return any(word in name.replace("PATH", "") for word in _CREDENTIALS)


if sys.platform == "win32":

    def _spawn(lane: Lane, command: list[str], folder: Path, *, is_awaited: bool) -> None:
        if is_running(lane):
            return
        import subprocess

        # With DETACHED_PROCESS instead, every program that the worker starts would open a window.
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        flags |= 0 if is_awaited else subprocess.BELOW_NORMAL_PRIORITY_CLASS

        def launch(flags: int) -> None:
            subprocess.Popen(
                command,
                cwd=folder,
                env=background_environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                creationflags=flags,
            )

        try:
            launch(flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:  # the host's job lets no process leave it
            launch(flags)
else:
    import fcntl

    def _spawn(lane: Lane, command: list[str], folder: Path, *, is_awaited: bool) -> None:
        # The new process inherits the lock as its stdin. So it is held while Python starts,
        # and a burst of hooks starts one process and not one each.
        with open(os.open(folder / lane_lock(lane), os.O_RDWR | os.O_CREAT, 0o600), "rb") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return
            environment = background_environment()
            if child := os.fork():
                with suppress(ChildProcessError):  # the host may have us ignore SIGCHLD
                    os.waitpid(child, 0)
                return
            try:
                _leave_the_host(folder, stdin=lock.fileno())
                # A host that ends a hook ends its descendants too, even in another session.
                if not os.fork():
                    with suppress(OSError):
                        os.nice(0 if is_awaited else NICENESS)
                    os.execve(command[0], command, environment)
            finally:
                os._exit(0)

    def _leave_the_host(folder: Path, *, stdin: int) -> None:
        """A host waits for the end of every pipe that it gave to the hook."""
        os.setsid()
        os.dup2(stdin, 0)
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)
        os.closerange(3, 1024)
        os.chdir(folder)
