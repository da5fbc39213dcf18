"""Locks between processes, which the system releases when their holder dies.

Hooks take these locks, and importing `filelock` would use up a hook's whole time budget.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pipeline.base import folders
from pipeline.base.errors import UserError
from pipeline.base.files import make_private_folder

if sys.platform == "win32":
    import msvcrt

    def _take(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    def _release(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)
else:
    import fcntl

    def _take(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _release(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)


class LockHeld(UserError):
    """Another process kept the lock for longer than we would wait."""


@contextmanager
def lock(name: str, *, wait: float = 60) -> Iterator[None]:
    """Hold the lock of this name, waiting up to `wait` seconds for it. It is not re-entrant."""
    path = make_private_folder(folders.run() / "locks") / name
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        deadline = time.monotonic() + wait
        while not _try_to_take(descriptor):
            if time.monotonic() >= deadline:
                raise LockHeld(f"Another palace-keeper holds {path}. Try again when it is done.")
            time.sleep(0.02)
        try:
            yield
        finally:
            _release(descriptor)
    finally:
        os.close(descriptor)


def is_held(name: str) -> bool:
    if not (folders.run() / "locks" / name).exists():
        return False
    try:
        with lock(name, wait=0):
            return False
    except LockHeld:
        return True


def _try_to_take(descriptor: int) -> bool:
    try:
        _take(descriptor)
    except (BlockingIOError, PermissionError):
        return False
    return True
