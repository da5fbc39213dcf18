"""Worker processes, which compute ahead of an import what it is about to need.

They write nothing, and nothing depends on them: whatever one fails at, the caller does itself.
"""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, ParamSpec, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

MOST_WORKERS = 4  # the one process that writes could not keep up with more
START_METHOD = "fork" if sys.platform == "linux" else "spawn"

P = ParamSpec("P")
T = TypeVar("T")

_pool: "Executor | None" = None


def start() -> None:
    """Call it while no lock is held. With a single core it does nothing."""
    global _pool
    if _pool or _cores() < 2:
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    with suppress(OSError, NotImplementedError):  # some sandboxes have no semaphores
        _pool = ProcessPoolExecutor(min(_cores(), MOST_WORKERS), get_context(START_METHOD), _serve)
        later(int)  # which starts the processes


def stop() -> None:
    global _pool
    if _pool:
        _pool.shutdown(cancel_futures=True)
    _pool = None


def later(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Callable[[], T | None]:
    """Have a worker call a function. What is returned waits for the result, if there is one."""
    try:
        future = _pool and _pool.submit(function, *args, **kwargs)
    except (OSError, RuntimeError):  # a worker could not be started, or was killed
        future = None
    return lambda: future.result() if future and not future.exception() else None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _serve() -> None:
    """A worker leaves Ctrl-C to its parent, and ends when that does, even by a kill."""
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    def follow() -> None:
        if parent := parent_process():
            parent.join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow, daemon=True).start()
