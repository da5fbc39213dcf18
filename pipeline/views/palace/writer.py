"""Changing a palace: taking turns at it, mining, deleting, and restoring it after a killed repair.

An urgent writer gets its turn before a bulk import. All else here is for the holder of the turn.
"""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pipeline.base.files import write_private
from pipeline.base.locks import is_held, lock
from pipeline.views.palace import program, shelf
from pipeline.views.palace.client import PalaceError, PalaceLocked, connect, running
from pipeline.views.palace.program import Palace
from pipeline.views.palace.record import has_drawers

PATIENCE = 900  # seconds; longer than any batch


@contextmanager
def turn(name: str = "palace", *, urgent: bool = False) -> Iterator[None]:
    with ExitStack() as held:
        if urgent:
            with lock(f"{name}-wanted", wait=PATIENCE):
                held.enter_context(lock(name, wait=PATIENCE))
        else:
            deadline = time.monotonic() + PATIENCE
            while is_wanted(name) and time.monotonic() < deadline:
                time.sleep(0.1)
            held.enter_context(lock(name, wait=PATIENCE))
        yield


def is_wanted(name: str = "palace") -> bool:
    return is_held(f"{name}-wanted")


RESTORE_MARKER = "palace-keeper.restore"  # in the copy, for as long as the palace may lack drawers


def backup_folder(palace: Palace) -> Path:
    """The copy that MemPalace makes before a repair. Half way through one, the palace is empty."""
    return Path(f"{palace.folder}.backup")


def mark_backup_as_needed(palace: Palace) -> None:
    write_private(backup_folder(palace) / RESTORE_MARKER, "")


def is_backup_needed(palace: Palace) -> bool:
    return (backup_folder(palace) / RESTORE_MARKER).is_file()


def release_backup(palace: Palace) -> None:
    (backup_folder(palace) / RESTORE_MARKER).unlink(missing_ok=True)


def restore_backup_if_needed(palace: Palace) -> None:
    """For the holder of the turn. Killed at any moment, a repeat finishes the job."""
    if is_backup_needed(palace):
        _check_nobody_writes(palace)
        place = os.path.realpath(palace.folder)
        if os.path.exists(place):
            shutil.rmtree(place)
        shutil.copytree(backup_folder(palace), place, ignore=shutil.ignore_patterns(RESTORE_MARKER))
        release_backup(palace)
        shutil.rmtree(backup_folder(palace))


def _check_nobody_writes(palace: Palace) -> None:
    """The repair itself may have outlived the process that started it."""
    try:
        with connect(palace, timeout=palace.settings.mine_timeout, read_only=False) as server:
            server.add_filler()
    except PalaceLocked:
        raise
    except PalaceError:
        pass  # it is too broken to be written to


LOCKED_PAUSES = (1, 3)  # seconds; the other writer may be about to finish


def mine_folder(
    palace: Palace,
    folder: Path,
    batch: list[Path],
    *,
    all_cores: bool,
    on_segment: Callable[[], None],
) -> bool:
    """Mine a wing's folder. False if the batch gave way to an urgent writer before its end."""
    arguments = ["mine", str(folder), "--mode", "convos"]
    arguments += [f"--agent={palace.author or 'palace-keeper'}"]
    arguments += [f"--wing={folder.name}", "--extract", folder.parent.name]
    is_ours_to_choose = all_cores and not program.users_choice("embedding_threads")
    variables = {"MEMPALACE_EMBEDDING_THREADS": "0"} if is_ours_to_choose else {}
    gave_way = False

    def give_way_if_wanted() -> None:
        # MemPalace passes over a file that has gone, so it ends soon and is never cut off.
        nonlocal gave_way
        if not gave_way and len(batch) > 1 and is_wanted(palace.lock):
            gave_way = True
            for path in batch:
                shelf.hold(path)

    def run() -> None:
        with running([*program.command(palace.settings), *arguments], palace, variables) as process:
            while line := process.next_line(palace.settings.mine_timeout, give_way_if_wanted):
                if line.lstrip().startswith(("+ [", "= [")):
                    on_segment()
            if not gave_way:
                process.check_exit()

    try:
        _retrying(run)
    except BaseException:
        # Left in place, they would all be mined with the next batch, however urgent that is.
        for path in batch:
            shelf.hold(path)
        raise
    return not gave_way


def delete_retired(palace: Palace) -> None:
    """Delete the drawers of every segment that has a tombstone."""

    def run() -> None:
        with connect(palace, timeout=palace.settings.mine_timeout, read_only=False) as server:
            for tombstone in shelf.tombstones(palace.shelf):
                source = str(tombstone).removesuffix(shelf.GONE)
                server.call("delete_by_source", source_file=source, dry_run=False)
                tombstone.unlink()

    restore_backup_if_needed(palace)  # every writer comes here first
    tombstones = shelf.tombstones(palace.shelf)
    if tombstones and has_drawers(palace):
        _retrying(run)
    else:
        for tombstone in tombstones:
            tombstone.unlink()


def _retrying(run: Callable[[], None]) -> None:
    for pause in LOCKED_PAUSES:
        try:
            return run()
        except PalaceLocked:
            time.sleep(pause)
    return run()
