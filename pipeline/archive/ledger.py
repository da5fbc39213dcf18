"""Small records that must outlive everything: projects, and what was erased, installed, learned.

Each page is one JSON file, which belongs to one module. Its path never changes: an earlier release
that still runs would take a missing page for an empty one, and bring erased chats back.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from pipeline.archive.migrations import NewerFormat, migrated, newest_format
from pipeline.base import folders
from pipeline.base.errors import UserError
from pipeline.base.files import read_private, write_private
from pipeline.base.locks import lock

# What holds on every machine of this person.
SHARED = (
    *("erased", "erased-text", "erased-activity", "erased-whole"),
    *("learnings", "learnings-filed", "brief", "sharing"),
)
# What holds on this one: its folders, its pauses, its installs and its rules.
LOCAL = (
    *("projects", "excluded", "guards", "unplaced", "paused"),
    *("installed", "learning-logs", "installation", "scrubbed", "secrets", "announced"),
    *("mirror", "mirrored"),
)


def path_of(page: str) -> Path:
    if page not in SHARED + LOCAL:
        raise LookupError(f"{page} is in neither half of the ledger")
    return _path(folders.home(), page)


@cache
def _path(home: Path, page: str) -> Path:
    """An import asks several times for each session. It is kept for each `home`."""
    return folders.archive() / f"ledger/{page}.json"


def read(page: str) -> dict[str, Any]:
    return _entries(path_of(page))


def conflict_copies(page: str) -> list[Path]:
    """The other versions of a page that a file-sync tool has put beside it."""
    path = path_of(page)
    try:
        names = os.listdir(path.parent)
    except OSError:
        return []
    longer = tuple(other for other in SHARED + LOCAL if other.startswith(f"{page}-"))
    copies = (name for name in names if name.startswith(page) and not name.startswith(longer))
    return [path.with_name(name) for name in sorted(copies) if name != path.name]


def read_conflict_copies(page: str) -> list[dict[str, Any]]:
    """What bars text must be read there too: the tool may have kept either version in its place."""
    return list(map(_entries, conflict_copies(page)))


def _entries(path: Path) -> dict[str, Any]:
    try:
        return dict(migrated("ledger", dict(json.loads(read_private(path))))["entries"])
    except NewerFormat:
        raise UserError(f"{path} was written by a newer palace-keeper. Upgrade this one.") from None
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, KeyError, TypeError):
        # Going on without it could bring back what was erased.
        raise UserError(
            f"{path} is damaged. Restore it from a backup, or delete it to forget what it recorded."
        ) from None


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
    return json.dumps({"format": newest_format("ledger"), "entries": entries}, indent=1) + "\n"
