"""Removing from MemPalace's own files the text that it keeps of deleted drawers."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from pipeline.files import write_users_file
from pipeline.palace import model, program, record, turns, writer
from pipeline.palace.process import running
from pipeline.palace.program import own_palace
from pipeline.palace.server import connect
from pipeline.settings import Settings

HOURS = 3600


def purge(settings: Settings) -> None:
    """Have MemPalace build its store anew. That embeds every drawer again, ours or not."""
    palace = own_palace(settings)
    if not (palace.folder / "chroma.sqlite3").exists():
        return
    model.provide(settings.model_dir)
    with turns.turn(urgent=True):
        writer.delete_retired(palace)
        known = record.load(palace)
        with connect(palace, timeout=settings.mine_timeout, read_only=False) as server:
            # MemPalace leaves an empty palace as it is, old text and all.
            filler = server.call("add_drawer", wing="general", room="general", content="purging")
        with running([*program.command(settings), "repair", "--yes"], palace) as process:
            while process.next_line(12 * HOURS):
                pass
            process.check_exit()
        with connect(palace, timeout=settings.mine_timeout, read_only=False) as server:
            server.delete([filler["drawer_id"]])
        shutil.rmtree(f"{palace.folder}.backup", ignore_errors=True)
        _drop_hallways(palace.folder.parent / "hallways.json")
        if known.identity:
            record.save(palace, known)


def _drop_hallways(path: Path) -> None:
    """They quote words from drawers. MemPalace works a wing's out again when it next mines it."""
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        document = json.loads(path.read_bytes())
        own = [each for each in document["hallways"] if each.get("created_by") != "auto"]
        write_users_file(path, json.dumps(document | {"hallways": own}, indent=2).encode())
