"""Taking turns at writing to a palace. An urgent writer goes before a bulk import."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pipeline.locks import is_held, lock

PATIENCE = 900  # seconds; longer than any batch


@contextmanager
def turn(name: str = "palace", *, urgent: bool = False) -> Iterator[None]:
    with ExitStack() as held:
        if urgent:
            with lock(f"{name}-wanted", wait=PATIENCE):
                held.enter_context(lock(name, wait=PATIENCE))
        else:
            deadline = time.monotonic() + PATIENCE
            while is_wanted(name) and time.monotonic() < deadline:
                time.sleep(0.1)
            held.enter_context(lock(name, wait=PATIENCE))
        yield


def is_wanted(name: str = "palace") -> bool:
    return is_held(f"{name}-wanted")
