"""Small records that must outlive everything: projects, and what was erased, installed, learned.

Each page of the ledger is one JSON file, which belongs to one module.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pipeline.base import folders
from pipeline.base.errors import UserError
from pipeline.base.files import read_private, write_private
from pipeline.base.locks import lock

FORMAT = 1


def path_of(page: str) -> Path:
    return folders.archive() / f"ledger/{page}.json"


def read(page: str) -> dict[str, Any]:
    path = path_of(page)
    try:
        document = json.loads(read_private(path))
        is_newer, entries = document["format"] > FORMAT, dict(document["entries"])
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, KeyError, TypeError):
        # Going on without it could bring back what was erased.
        raise UserError(
            f"{path} is damaged. Restore it from a backup, or delete it to forget what it recorded."
        ) from None
    if is_newer:
        raise UserError(f"{path} was written by a newer palace-keeper. Upgrade this one.")
    return entries


@contextmanager
def editing(page: str) -> Iterator[dict[str, Any]]:
    """A page's entries, under its lock. They are saved if the block changes them."""
    with lock(f"ledger-{page}"):
        entries = read(page)
        before = _serialise(entries)
        yield entries
        if (after := _serialise(entries)) != before:
            write_private(path_of(page), after)


def _serialise(entries: dict[str, Any]) -> str:
    return json.dumps({"format": FORMAT, "entries": entries}, indent=1) + "\n"
