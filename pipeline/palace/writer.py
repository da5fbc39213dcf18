"""The two ways in which we change a palace. Both need the caller to hold its turn."""

import time
from collections.abc import Callable
from pathlib import Path

from pipeline.palace import backup, program, shelf, turns
from pipeline.palace.process import PalaceLocked, running
from pipeline.palace.program import Palace
from pipeline.palace.record import has_drawers
from pipeline.palace.server import connect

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
        if not gave_way and len(batch) > 1 and turns.is_wanted(palace.lock):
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

    backup.restore_if_needed(palace)  # every writer comes here first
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
