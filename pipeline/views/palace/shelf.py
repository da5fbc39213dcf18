"""Segments on disk, in `segments/PALACE/MODE/WING/`. The files are the record of what was sent.

Beside `NAME.txt`, which MemPalace mines, there can be three that it passes over:
`NAME.txt.waiting` has not been shown to it yet;
`NAME.txt.held` was taken back in the middle of a batch, and may or may not have been mined;
`NAME.txt.gone` is empty, and says that the segment's drawers have yet to be deleted.
"""

import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from pipeline.base import folders
from pipeline.base.files import delete, write_private
from pipeline.base.text import decode
from pipeline.model.session import Session
from pipeline.views.palace import segments
from pipeline.views.palace.segments import Segment

WAITING = ".waiting"
HELD = ".held"
GONE = ".gone"


def by_session(folder: Path) -> dict[str, list[Path]]:
    """The segments in the wings of one mode's folder."""
    found = defaultdict(list)
    for wing, _, names in os.walk(folder):
        for name in names:
            if parsed := segments.parse_name(name.removesuffix(HELD).removesuffix(WAITING)):
                found[parsed[0]].append(Path(wing, name))
    return found


def holds(folder: Path, segment: Segment) -> bool:
    return text_of(folder / segment.name) == segment.text


def put(folder: Path, segment: Segment) -> Path:
    path = folder / segment.name
    delete(_with(path, WAITING))  # first: after a kill, nothing would look beside a sound segment
    write_private(path, segment.text, durable=False, mtime=segment.mtime)
    delete(_with(path, HELD))
    return path


def put_waiting(folder: Path, segment: Segment) -> None:
    if text_of(path := folder / (segment.name + WAITING)) != segment.text:
        write_private(path, segment.text, durable=False)


def present_name(path: str) -> str:
    """The name that a segment's file has now. For one that is missing, its own."""
    names = (path + suffix for suffix in ("", WAITING, HELD))
    return next(filter(os.path.exists, names), path)


def hold(path: Path) -> None:
    """Keep MemPalace from a segment until it is put again."""
    if path.suffix not in (HELD, WAITING):
        # On Windows this fails for the file that MemPalace has open, which it then just finishes.
        with suppress(OSError):
            path.replace(_with(path, HELD))


def retire(paths: list[Path], wanted: dict[Path, Segment]) -> None:
    """Delete each of these files that has unwanted text. One that was sent leaves a tombstone."""
    for path in paths:
        source = path.with_suffix("") if path.suffix in (HELD, WAITING) else path
        if source not in wanted or not segments.grows_into(text_of(path), wanted[source].text):
            if path.suffix != WAITING:
                write_private(_with(source, GONE), "")
            delete(path)


def withdraw(key: str, remains: Session | None) -> None:
    """Retire, for every palace and mode, the segments of a session that lost text."""
    current = [*segments.cut(remains), *segments.cut(remains, shared=True)] if remains else []
    for wing in folders.segments().glob("*/*/*/"):
        if paths := [p for p in wing.glob(f"{key.replace('/', '.')}.*") if p.suffix != GONE]:
            retire(paths, {wing / segment.name: segment for segment in current})


def tombstones(folder: Path) -> list[Path]:
    return [
        Path(wing, name)
        for wing, _, names in os.walk(folder)
        for name in names
        if name.endswith(GONE)
    ]


def text_of(path: Path) -> str:
    with suppress(FileNotFoundError):
        return decode(path.read_bytes())
    return ""


def _with(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)
