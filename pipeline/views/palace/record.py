"""Our record of what a palace holds, and so of what it lacks, which spares starting MemPalace.

Losing it costs no embedding: MemPalace skips a segment that it has.
"""

import json
import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pipeline.archive import store
from pipeline.base.files import clear_partial_files, read_private, write_private
from pipeline.settings import Settings
from pipeline.views.palace import chroma, shelf
from pipeline.views.palace.program import Intake, Palace, own_palace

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
        return f"{marker}:{palace.shelf}:{(palace.folder / chroma.FILE).exists()}"
    return ""


def has_drawers(palace: Palace) -> bool:
    """Whether the folder has a back end's database, or the file that points to its server."""
    names = {path.name for path in palace.folder.glob("[!.]*") if path.is_file()}
    if chroma.FILE in names and chroma.is_half_made(palace):
        names -= {chroma.FILE, chroma.JOURNAL}
    return bool(names - {MARKER, "mempalace_embedder.json"})


def _path(palace: Palace) -> Path:
    return palace.shelf / "filed.json"


def unfiled(settings: Settings, keys: Collection[str] | None = None) -> list[str]:
    """The keys of the sessions, of these or of all, that the palace does not have in full."""
    palace = own_palace(settings)
    modes = load(palace).modes
    # Someone who mines with `--extract general` alone is not behind for lack of the other mode.
    filed = modes.get(settings.extract) or next(iter(modes.values()), {})
    return outdated(filed, store.stamps(keys), palace.intake())


def is_current(settings: Settings, keys: Collection[str] | None = None) -> bool:
    palace = own_palace(settings)
    modes, stamps = load(palace).modes, store.stamps(keys)
    return not shelf.tombstones(palace.shelf) and not any(
        work_by_mode(modes, settings.extract, stamps, palace.intake()).values()
    )


def wings(settings: Settings) -> list[str]:
    """Those that we have filed in."""
    return sorted({wing.name for wing in own_palace(settings).shelf.glob("*/*/")})


def undecided_doubles(settings: Settings) -> int:
    """How many sessions wait for the user to keep or replace drawers that others filed."""
    known = load(own_palace(settings))
    return 0 if known.keeps_foreign else len(known.left_to_others)


def work_by_mode(
    modes: dict[str, dict[str, Filed]],
    chosen: str,
    stamps: dict[str, str],
    intake: Intake,
) -> dict[str, list[str]]:
    """Every session goes into the chosen mode, and another mode keeps up the ones that it has."""
    modes = {chosen: {}, **modes}
    return {
        mode: [key for key in outdated(filed, stamps, intake) if mode == chosen or key in filed]
        for mode, filed in modes.items()
    }


def outdated(filed: dict[str, Filed], stamps: dict[str, str], intake: Intake) -> list[str]:
    def is_outdated(key: str, known: Filed | None) -> bool:
        if known is None or known.stamp != stamps[key]:
            return True
        return intake.wing_of(key, known.project, known.wing) != known.wing

    return [key for key in stamps if is_outdated(key, filed.get(key))]
