"""The copy that MemPalace makes before a repair. Half way through one, the palace is empty."""

import os
import shutil
from pathlib import Path

from pipeline.files import write_private
from pipeline.palace.process import PalaceError, PalaceLocked
from pipeline.palace.program import Palace
from pipeline.palace.server import connect

MARKER = "palace-keeper.restore"  # in the copy, for as long as the palace may lack drawers


def folder(palace: Palace) -> Path:
    return Path(f"{palace.folder}.backup")


def mark_as_needed(palace: Palace) -> None:
    write_private(folder(palace) / MARKER, "")


def is_needed(palace: Palace) -> bool:
    return (folder(palace) / MARKER).is_file()


def release(palace: Palace) -> None:
    (folder(palace) / MARKER).unlink(missing_ok=True)


def restore_if_needed(palace: Palace) -> None:
    """For the holder of the turn. Killed at any moment, a repeat finishes the job."""
    if is_needed(palace):
        _check_nobody_writes(palace)
        place = os.path.realpath(palace.folder)
        if os.path.exists(place):
            shutil.rmtree(place)
        shutil.copytree(folder(palace), place, ignore=shutil.ignore_patterns(MARKER))
        release(palace)
        shutil.rmtree(folder(palace))


def _check_nobody_writes(palace: Palace) -> None:
    """The repair itself may have outlived the process that started it."""
    try:
        with connect(palace, timeout=palace.settings.mine_timeout, read_only=False) as server:
            server.add_filler()
    except PalaceLocked:
        raise
    except PalaceError:
        pass  # it is too broken to be written to
