"""Waiting for the processes that hooks leave behind. No test may end while one is running."""

import os
import time
from contextlib import contextmanager
from unittest import mock

from pipeline.base.locks import lock
from pipeline.hook import queue


def wait_for(condition, timeout=120):
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {timeout} s for {condition}"
        time.sleep(0.05)
    return value


@contextmanager
def taken(lane):
    """No process starts in this lane meanwhile, so its notes stay in the queue."""
    with lock(queue.lane_lock(lane)):
        yield


def wait_until_idle(user, lanes=queue.LANES, timeout=300):
    """Return once this user's capture worker and miner have finished."""

    def is_idle():
        return not any(map(queue.is_running, lanes))

    def stays_idle():
        # A process lets go of its lock for a moment as it starts, and before its last look.
        return is_idle() and not time.sleep(0.25 if os.name == "posix" else 2) and is_idle()

    with mock.patch.dict(os.environ, PALACE_KEEPER_HOME=str(user.data)):
        if (user.data / "run" / "locks").is_dir():
            wait_for(stays_idle, timeout)
