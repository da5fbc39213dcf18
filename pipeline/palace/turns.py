"""Taking turns at writing to the palace. An urgent writer goes before a bulk import."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pipeline.locks import is_held, lock

PATIENCE = 900  # seconds; longer than any batch


@contextmanager
def turn(*, urgent: bool = False) -> Iterator[None]:
    with ExitStack() as held:
        if urgent:
            with lock("palace-wanted", wait=PATIENCE):
                held.enter_context(lock("palace", wait=PATIENCE))
        else:
            deadline = time.monotonic() + PATIENCE
            while is_wanted() and time.monotonic() < deadline:
                time.sleep(0.1)
            held.enter_context(lock("palace", wait=PATIENCE))
        yield


def is_wanted() -> bool:
    return is_held("palace-wanted")
