"""The scrubbed rows of each log as it was last parsed. Hooks read these."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from zlib import adler32, crc32

from pipeline import folders
from pipeline.files import stamp, write_private
from pipeline.learnings import places
from pipeline.learnings.learning import Learning

Rows = Sequence[tuple[str, Learning]]  # each with its line of the table


def save(log: Path, mark: str, rows: Rows) -> None:
    write_private(_path_of(log), json.dumps({"stamp": mark, "rows": rows}), durable=False)


def is_current(log: Path) -> bool:
    return _load(_path_of(log))[0] == stamp(log)


def learnings_of(log: Path) -> list[Learning]:
    """If the file has changed since, the rows that are still in it. New ones are not scrubbed."""
    mark, rows = _load(_path_of(log))
    if rows and mark != stamp(log):
        lines = set()
        with suppress(OSError):
            lines = {line.strip() for line in places.decode(log.read_bytes()).splitlines()}
        rows = [row for row in rows if row[0] in lines]
    return [learning for _, learning in rows]


def all_learnings() -> list[Learning]:
    return [learning for path in _folder().glob("*.json") for _, learning in _load(path)[1]]


def discard_all() -> None:
    for path in _folder().glob("*"):
        path.unlink(missing_ok=True)


def _load(path: Path) -> tuple[str, Rows]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        saved = json.loads(path.read_bytes())
        return saved["stamp"], [(line, Learning(*fields)) for line, fields in saved["rows"]]
    return "", []


def _path_of(log: Path) -> Path:
    return _folder() / f"{crc32(bytes(log)):08x}{adler32(bytes(log)):08x}.json"


def _folder() -> Path:
    return folders.derived() / "learnings" / "logs"
