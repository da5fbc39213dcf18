"""Keeping variables from a child process, or from a library that reads them for itself."""

import os
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager

_LOCK = threading.Lock()  # held while `os.environ` lacks something


def without(names: Collection[str]) -> dict[str, str]:
    with _LOCK:
        return {name: value for name, value in os.environ.items() if name not in names}


@contextmanager
def hiding(names: Collection[str]) -> Iterator[None]:
    with _LOCK:
        if hidden := {name: os.environ.pop(name) for name in names if name in os.environ}:
            try:
                yield
            finally:
                os.environ.update(hidden)
            return
    yield
