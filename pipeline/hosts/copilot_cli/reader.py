from collections.abc import Iterator
from pathlib import Path

from pipeline.session import Session


def recognises(head: bytes) -> bool:
    return False


def read(path: Path) -> Iterator[Session]:
    return iter(())
