"""Starting a lane's process, which outlives the host and holds nothing of it."""

import os
import sys
from contextlib import suppress

IN_BACKGROUND = "PALACE_KEEPER_BACKGROUND"  # set for all that we start, where hooks do nothing
NICENESS = 10

_CREDENTIALS = ("KEY", "TOKEN", "SECRET", "PASS", "CREDENTIAL", "AUTH", "HEADER", "COOKIE", "_PAT")
_NEEDED = ("PALACE_KEEPER_", "MEMPALACE_", "PG", "HF_")  # by us, the palace or its model


def lane_lock(lane: str) -> str:
    return f"lane-{lane}"


def start(lane: str, home: str) -> None:
    """Start the lane's process, unless it is running. The folder of locks must exist."""
    command = [sys.executable, "-m", "pipeline.capture", lane]
    _spawn(lane_lock(lane), command, home, is_awaited=lane == "compaction")


def _locks_in(home: str) -> str:
    """Where a process starts, too: `-m` imports from there first, so it must be no repository."""
    return os.path.join(home, "run", "locks")


def background_environment(home: str) -> dict[str, str]:
    """Ours, without the credentials that the host passed on."""
    kept = {name: value for name, value in os.environ.items() if not _is_credential(name.upper())}
    return kept | {"PALACE_KEEPER_HOME": home, IN_BACKGROUND: "1"}


def _is_credential(name: str) -> bool:
    if name.startswith(_NEEDED):
        return False
    return any(word in name.replace("PATH", "") for word in _CREDENTIALS)


if sys.platform == "win32":

    def _spawn(lock_name: str, command: list[str], home: str, *, is_awaited: bool) -> None:
        import subprocess

        from pipeline.base import locks

        if locks.is_held(lock_name):
            return

        # With DETACHED_PROCESS instead, every program that the worker starts would open a window.
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        flags |= 0 if is_awaited else subprocess.BELOW_NORMAL_PRIORITY_CLASS

        def launch(flags: int) -> None:
            subprocess.Popen(
                command,
                cwd=_locks_in(home),
                env=background_environment(home),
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

    def _spawn(lock_name: str, command: list[str], home: str, *, is_awaited: bool) -> None:
        # The new process inherits the lock as its stdin. So it is held while Python starts,
        # and a burst of hooks starts one process and not one each.
        folder = _locks_in(home)
        path = os.path.join(folder, lock_name)
        with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "rb") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return
            environment = background_environment(home)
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

    def _leave_the_host(folder: str, *, stdin: int) -> None:
        """A host waits for the end of every pipe that it gave to the hook."""
        os.setsid()
        os.dup2(stdin, 0)
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)
        os.closerange(3, 1024)
        os.chdir(folder)
