"""Checks on MemPalace, its model and the palace."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from pipeline import settings
from pipeline.base import folders, terminal
from pipeline.base.files import make_private_folder, size_of
from pipeline.doctor.finding import Finding, fault, ok
from pipeline.views.audit import find_and_mend
from pipeline.views.palace import model, program
from pipeline.views.palace.client import PalaceError, connect, running
from pipeline.views.palace.program import Palace
from pipeline.views.palace.record import has_drawers

TRIAL = "> Which queue do the jobs use?\nThey use the queue that is called zebra-jobs.\n\n" * 3
LONGEST_WAIT = 120  # seconds
# A drawer takes about 10 kB. A vector index that has run away takes many gigabytes.
NORMAL_BYTES, NORMAL_BYTES_PER_DRAWER = 200 * 2**20, 50 * 2**10

_POINTER_HERE = " `palace-keeper doctor` tests it."


def mines_and_finds(workspace: Path) -> Iterator[Finding]:
    """A broken install still prints its version, so this files a drawer, in a scratch palace."""
    chosen = settings.load()
    model.provide(chosen.model_dir)
    with tempfile.TemporaryDirectory(dir=make_private_folder(folders.run())) as scratch:
        folder, source = Path(scratch, "palace"), Path(scratch, "trial.txt")
        source.write_text(TRIAL, encoding="utf-8")
        variables = {"MEMPALACE_PALACE_PATH": str(folder), "MEMPALACE_BACKEND": "chroma"}
        try:
            is_found = _is_filed_and_found(source, Palace("trial", folder, variables, chosen))
        except PalaceError as error:
            yield _failure(error, _reinstall_advice(chosen))
            return
    if is_found:
        yield ok("It files a drawer with its model, and finds it again.")
    else:
        yield fault(
            "MemPalace does not find a drawer that it has just filed.", _reinstall_advice(chosen)
        )


def opens_and_has_normal_size(workspace: Path) -> Iterator[Finding]:
    palace = program.own_palace(settings.load())
    if not has_drawers(palace):
        yield ok(f"{palace.folder} has no drawers yet.")
        return
    rebuild = (
        f"Move {palace.folder} away, and run `palace-keeper reseed` to fill a new one from the "
        "archive. For drawers that you filed yourself, try `mempalace repair` first."
    )
    drawers, size = 0, size_of(palace.folder)
    try:
        with connect(palace, timeout=LONGEST_WAIT) as server:
            drawers = server.call("list_drawers", limit=1)["total"]
    except PalaceError as error:
        yield _failure(
            error, f"If the trial of MemPalace went well, the palace is damaged. {rebuild}"
        )
        if size <= NORMAL_BYTES:
            return
    summary = (
        f"{palace.folder} takes {size / 2**20:,.0f} MB for {terminal.counted(drawers, 'drawer')}"
    )
    if size > NORMAL_BYTES + drawers * NORMAL_BYTES_PER_DRAWER:
        yield fault(f"{summary}, which is abnormal.", rebuild)
    else:
        yield ok(f"{summary}.")


def gaps_are_mended(workspace: Path) -> Iterator[Finding]:
    mended = find_and_mend(settings.load())
    yield from (Finding("warning", text) for text in mended)
    yield ok(f"The archive, the index and the palace {'now ' if mended else ''}agree.")


def _is_filed_and_found(source: Path, palace: Palace) -> bool:
    arguments = ["mine", str(source), "--mode", "convos", "--wing", "trial"]
    timeout = min(LONGEST_WAIT, palace.settings.mine_timeout)
    with running([*program.command(palace.settings), *arguments], palace) as process:
        while process.next_line(timeout) is not None:
            pass
        process.check_exit()
    with connect(palace, timeout=timeout) as server:
        hits = server.call("search", query="Which queue do the jobs use?")["results"]
    return any("zebra-jobs" in hit["text"] for hit in hits)


def _failure(error: PalaceError, fix: str) -> Finding:
    message = str(error).removesuffix(_POINTER_HERE)
    return fault(message, "" if "`mempalace_command`" in message else fix)


def _reinstall_advice(chosen: settings.Settings) -> str:
    if chosen.mempalace_command:
        return (
            "Install `mempalace` with `tokenizers<1` there, or remove `mempalace_command` from "
            "your settings to use the one that came with palace-keeper."
        )
    return (
        f"Check MemPalace's settings, or delete {model.folder()} and install palace-keeper again."
    )
