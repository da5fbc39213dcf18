"""Removing from MemPalace's own files the text that it keeps of deleted drawers."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from pipeline.base.files import write_users_file
from pipeline.settings import Settings
from pipeline.views.palace import chroma, model, program, record, writer
from pipeline.views.palace.client import connect, failure_from, running
from pipeline.views.palace.program import Palace, own_palace

HOURS = 3600


def purge(settings: Settings) -> None:
    """Have MemPalace build its store anew. That embeds every drawer again, ours or not."""
    palace = own_palace(settings)
    if not ((palace.folder / chroma.FILE).exists() or writer.is_backup_needed(palace)):
        return
    model.provide(settings.model_dir)
    with writer.turn(urgent=True):
        writer.delete_retired(palace)
        known = record.load(palace)
        with connect(palace, timeout=settings.mine_timeout, read_only=False) as server:
            # MemPalace leaves an empty palace as it is, old text and all.
            filler = server.add_filler()
        try:
            _repair(palace)
        finally:
            writer.restore_backup_if_needed(palace)
        with connect(palace, timeout=settings.mine_timeout, read_only=False) as server:
            server.delete([filler])
        shutil.rmtree(writer.backup_folder(palace), ignore_errors=True)
        _drop_hallways(palace.folder.parent / "hallways.json")
        if known.identity:
            record.save(palace, known)


def _repair(palace: Palace) -> None:
    last, is_complete = "", False
    with running([*program.command(palace.settings), "repair", "--yes"], palace) as process:
        while line := process.next_line(12 * HOURS):
            last = line.strip() or last
            is_complete |= "Repair complete" in line
            if "Building temporary collection" in line:
                writer.mark_backup_as_needed(palace)  # its copy is whole, and nothing is lost yet
        process.check_exit()
    if not is_complete:  # it exits with 0 when it declines, too
        raise failure_from(last or "it did not repair the palace")
    writer.release_backup(palace)


def _drop_hallways(path: Path) -> None:
    """They quote words from drawers. MemPalace works a wing's out again when it next mines it."""
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        document = json.loads(path.read_bytes())
        own = [each for each in document["hallways"] if each.get("created_by") != "auto"]
        write_users_file(path, json.dumps(document | {"hallways": own}, indent=2).encode())
