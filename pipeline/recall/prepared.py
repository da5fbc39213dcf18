"""Text from outside the archive, scrubbed and kept beside the index for hooks to read."""

import json
from pathlib import Path
from typing import NamedTuple

from pipeline import folders
from pipeline.files import write_private


class Prepared(NamedTuple):
    stamp: str  # of what it was made from
    lines: list[str]


def folder() -> Path:
    """Holds the index, and all else that is prepared for hooks to read."""
    return folders.derived() / "index"


def read(name: str) -> Prepared:
    try:
        stamp, lines = json.loads(_path(name).read_bytes())
        return Prepared(str(stamp), [str(line) for line in lines])
    except (OSError, ValueError, TypeError):
        return Prepared("", [])


def write(name: str, prepared: Prepared) -> None:
    write_private(_path(name), json.dumps(prepared), durable=False)


def scrubbed(text: str) -> str:
    """What `convert` would have made of a text that did not pass through it."""
    from pipeline.marking import without_marked
    from pipeline.privacy.markers import without_private
    from pipeline.scrub import scrub  # hooks import this module, and must not load the rules

    return scrub(without_private(without_marked(text)))


def rules_stamp() -> str:
    from pipeline.scrub import fingerprint

    return fingerprint()


def _path(name: str) -> Path:
    return folder() / f"{name}.json"
