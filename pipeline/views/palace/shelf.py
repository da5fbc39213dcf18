"""Segments on disk, in `segments/PALACE/MODE/WING/`. The files are the record of what was sent.

Beside `NAME.txt`, which MemPalace mines, there can be two that it passes over:
`NAME.txt.held` was taken back in the middle of a batch, and may or may not have been mined;
`NAME.txt.gone` is empty, and says that the segment's drawers have yet to be deleted.
"""

import os
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from pipeline.base import folders
from pipeline.base.files import delete, write_private
from pipeline.model.session import Session
from pipeline.views.palace import segments
from pipeline.views.palace.segments import Segment

HELD = ".held"
GONE = ".gone"


def by_session(folder: Path) -> dict[str, list[Path]]:
    """The segments in the wings of one mode's folder."""
    found = defaultdict(list)
    for wing, _, names in os.walk(folder):
        for name in names:
            if parsed := segments.parse_name(name.removesuffix(HELD)):
                found[parsed[0]].append(Path(wing, name))
    return found


def holds(folder: Path, segment: Segment) -> bool:
    return _text_of(folder / segment.name) == segment.text


def put(folder: Path, segment: Segment) -> Path:
    path = folder / segment.name
    write_private(path, segment.text, durable=False, mtime=segment.mtime)
    delete(_with(path, HELD))
    return path


def hold(path: Path) -> None:
    """Keep MemPalace from a segment until it is put again."""
    # On Windows this fails for the file that MemPalace has open, which it then just finishes.
    with suppress(OSError):
        path.replace(path.with_name(path.name.removesuffix(HELD) + HELD))


def retire(paths: list[Path], wanted: dict[Path, Segment]) -> None:
    """Replace with a tombstone each of these files that has text which is no longer wanted."""
    for path in paths:
        source = path.with_name(path.name.removesuffix(HELD))
        if source not in wanted or not segments.grows_into(_text_of(path), wanted[source].text):
            write_private(_with(source, GONE), "")
            delete(path)


def withdraw(key: str, remains: Session | None) -> None:
    """Retire, for every palace and mode, the segments of a session that lost text."""
    current = [*segments.cut(remains), *segments.cut(remains, shared=True)] if remains else []
    for wing in folders.segments().glob("*/*/*/"):
        if paths := [p for p in wing.glob(f"{key.replace('/', '.')}.*") if p.suffix != GONE]:
            retire(paths, {wing / segment.name: segment for segment in current})


def retire_orphans(archived: Collection[str]) -> None:
    """Retire the segments whose session is gone: nothing can tell what they hold any more."""
    for key, paths in by_session(folders.segments()).items():
        if key not in archived:
            retire(paths, wanted={})


def tombstones(folder: Path) -> list[Path]:
    return [
        Path(wing, name)
        for wing, _, names in os.walk(folder)
        for name in names
        if name.endswith(GONE)
    ]


def _text_of(path: Path) -> str:
    with suppress(FileNotFoundError):
        return path.read_bytes().decode(errors="replace")
    return ""


def _with(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)
