"""The scrubbed rows of each log as it was last parsed. Hooks read these."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from pipeline.base import folders
from pipeline.base.files import short_name, stamp, write_private
from pipeline.base.text import decode_exactly
from pipeline.model.learning import Learning


class Entry(NamedTuple):
    learning: Learning
    checksum: int | None  # of its line in the file, unless that line holds a secret


def checksum(line: str) -> int:
    return crc32(line.strip().encode(errors="replace"))


def save(log: Path, mark: str, entries: Sequence[Entry]) -> None:
    _write(_path_of(log), mark, entries)


def is_current(log: Path) -> bool:
    return _load(_path_of(log))[0] == stamp(log)


def learnings_of(log: Path) -> list[Learning]:
    """If the file has changed since, the rows that are still in it. New ones are not scrubbed."""
    mark, entries = _load(_path_of(log))
    if entries and mark != stamp(log):
        present = set()
        with suppress(OSError):
            present = set(map(checksum, decode_exactly(log.read_bytes()).splitlines()))
        entries = [entry for entry in entries if entry.checksum in present]
    return [entry.learning for entry in entries]


def rewrite_all(change: Callable[[str], str]) -> None:
    def rewritten(entry: Entry) -> Entry:
        learning = entry.learning.with_texts(change)
        return entry if learning == entry.learning else Entry(learning, None)

    for path in _folder().glob("*.json"):
        mark, entries = _load(path)
        _write(path, mark, list(map(rewritten, entries)))


def _write(path: Path, mark: str, entries: Sequence[Entry]) -> None:
    write_private(path, json.dumps({"stamp": mark, "entries": entries}), durable=False)


def _load(path: Path) -> tuple[str, list[Entry]]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        saved = json.loads(path.read_bytes())
        return saved["stamp"], [Entry(Learning(*row), check) for row, check in saved["entries"]]
    return "", []


def _path_of(log: Path) -> Path:
    return _folder() / f"{short_name(bytes(log))}.json"


def _folder() -> Path:
    return folders.derived() / "learnings" / "logs"
