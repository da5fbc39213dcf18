"""The file that holds the log: read as a whole, and replaced only if nobody else changed it."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from pipeline.base.errors import UserError
from pipeline.base.files import stamp, write_users_file
from pipeline.base.text import decode_exactly, encode_like
from pipeline.learnings.log import places, snapshot, table, template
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
    rows = tuple(Row(line, admit_learning(learning)) for line, learning in log.rows) if log else ()
    return LogFile(path, mark, content, log, rows)


def write(file: LogFile, *, add: Sequence[Learning], drop: Collection[str]) -> None:
    """Add rows, and remove those with the ids in `drop`. A file with no log is given one."""
    text = decode_exactly(file.content if file.log else template.planned_log(file.path)[0])
    if re.search(r"(?m)^<{7} (?s:.*?)^>{7} ", text):
        raise UserError(f"{file.path} has a merge conflict. Resolve it, then save again.")
    log = file.log or table.find(text)
    assert log
    lines = {row.line for row in file.rows if row.learning.id in drop}
    content = encode_like(table.edited(text, log, add=add, drop=lines), file.content)
    if places.content_of(file.path) != file.content:
        raise ChangedMeanwhile(f"Another program keeps changing {file.path}. Try again.")
    write_users_file(file.path, content)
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
