"""The file that holds the log: read as a whole, and replaced only if nobody else changed it."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from pipeline.base.errors import UserError
from pipeline.base.files import stamp, write_users_file
from pipeline.base.text import decode_exactly, encode_like
from pipeline.learnings.log import cells, places, snapshot, table, template
from pipeline.learnings.log.table import Log, Row
from pipeline.model.learning import Learning
from pipeline.privacy.admit import admit_learning


class ChangedMeanwhile(UserError):
    """An editor or git wrote the file after we read it."""


class LogFile(NamedTuple):
    path: Path
    stamp: str
    content: bytes | None
    log: Log | None
    rows: tuple[Row, ...]  # scrubbed, since people write rows too


def read(path: Path) -> LogFile:
    mark = stamp(path)
    content = places.content_of(path)
    log = table.find(decode_exactly(content))
    rows = (row._replace(learning=admit_learning(row.learning)) for row in log.rows) if log else ()
    return LogFile(path, mark, content, log, tuple(rows))


def write(file: LogFile, *, add: Sequence[Learning], drop: Collection[str]) -> None:
    """Add rows, and remove those with the ids in `drop`. A file with no log is given one."""
    text = decode_exactly(file.content if file.log else template.planned_log(file.path)[0])
    log = file.log or table.find(text)
    assert log
    lines = {row.line for row in file.rows if row.learning.id in drop}
    _replace(file, table.edited(text, log, add=add, drop=lines))


def rewrite_row(file: LogFile, old_id: str, new: Learning) -> None:
    lines = table.lines_of(decode_exactly(file.content))
    for number, old, columns in file.rows:
        if old.id == old_id:
            lines[number] = cells.rewrite_row(lines[number], columns, old, new)
    _replace(file, "".join(lines))


def _replace(file: LogFile, text: str) -> None:
    if re.search(r"(?m)^<{7} (?s:.*?)^>{7} ", decode_exactly(file.content)):
        raise UserError(f"{file.path} has a merge conflict. Resolve it, then save again.")
    if places.content_of(file.path) != file.content:
        raise ChangedMeanwhile(f"Another program keeps changing {file.path}. Try again.")
    write_users_file(file.path, encode_like(text, file.content))
    prepare(read(file.path))


def prepare(file: LogFile) -> None:
    """Leave the rows where a hook can read them without a parser or the scrub rules."""
    lines = table.lines_of(decode_exactly(file.content))
    untouched = set(file.log.rows if file.log else ())
    entries = [
        snapshot.Entry(
            row.learning, snapshot.checksum(lines[row.line]) if row in untouched else None
        )
        for row in file.rows
    ]
    snapshot.save(file.path, file.stamp, entries)
