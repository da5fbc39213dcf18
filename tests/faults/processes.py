"""The processes that run in a user's data folder: our workers, and MemPalace. It only looks."""

import os
from contextlib import suppress
from pathlib import Path

from tests.hook.background import wait_for


def running(user):
    """Command lines by process id."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.readlink(process / "cwd").startswith(f"{user.data}/"):
                found[int(process.name)] = (process / "cmdline").read_text().replace("\0", " ")
    return found


def wait_until_none(user, timeout=300):
    wait_for(lambda: not running(user), timeout)


def holds_a_lock(pid):
    locks = Path("/proc/locks").read_text().splitlines()
    return any(line.split()[1:5:3] == ["FLOCK", str(pid)] for line in locks)
