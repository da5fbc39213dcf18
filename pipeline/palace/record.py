"""Our record of what a palace holds, so that a run with nothing to do need not start MemPalace.

Losing it costs no embedding: MemPalace skips a segment that it has.
"""

import json
import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pipeline.files import clear_partial_files, read_private, write_private
from pipeline.palace.program import Palace

MARKER = "palace-keeper.marker"  # in the palace's folder, so that it goes when that is wiped


class Filed(NamedTuple):
    stamp: str  # of the session's file in the archive
    project: str
    wing: str  # empty if the session does not belong in this palace
    digest: int  # of its segments


@dataclass
class Record:
    identity: str = ""  # of the palace that this is about
    modes: dict[str, dict[str, Filed]] = field(default_factory=dict)  # mode -> session's key -> ...
    foreign_ids: list[str] = field(default_factory=list)  # of chats that others filed before us
    keeps_foreign: bool = False  # the user said so
    left_to_others: dict[str, int] = field(default_factory=dict)  # session's key -> exchanges


def load(palace: Palace) -> Record:
    """The record, or an empty one if this palace is new to us or was wiped."""
    with suppress(OSError, ValueError, TypeError, AttributeError):
        record = Record(**json.loads(read_private(_path(palace))))
        record.modes = {
            mode: {key: Filed(*filed) for key, filed in sessions.items()}
            for mode, sessions in record.modes.items()
        }
        if record.identity == identity(palace) != "":
            return record
    return Record()


def save(palace: Palace, record: Record) -> None:
    if not (palace.folder / MARKER).exists():
        clear_partial_files(palace.folder)
        write_private(palace.folder / MARKER, os.urandom(8).hex())
    record.identity = identity(palace)
    write_private(_path(palace), json.dumps(vars(record)), durable=False)


def discard(palace: Palace) -> None:
    _path(palace).unlink(missing_ok=True)


def reopen(palace: Palace, keys: Collection[str] | None = None) -> None:
    """Put these sessions, or all, back in the backlog of each mode that has them."""
    if (record := load(palace)).identity:
        for sessions in record.modes.values():
            for key in sessions if keys is None else sessions.keys() & keys:
                sessions[key] = sessions[key]._replace(stamp="", digest=0)
        save(palace, record)


def identity(palace: Palace) -> str:
    with suppress(OSError):
        marker = (palace.folder / MARKER).read_text(errors="replace")
        return f"{marker}:{palace.shelf}:{(palace.folder / 'chroma.sqlite3').exists()}"
    return ""


def has_drawers(palace: Palace) -> bool:
    """Whether the folder has a back end's database, or the file that points to its server."""
    names = {path.name for path in palace.folder.glob("[!.]*") if path.is_file()}
    return bool(names - {MARKER, "mempalace_embedder.json"})


def _path(palace: Palace) -> Path:
    return palace.shelf / "filed.json"
