"""Text from outside the archive, scrubbed and kept beside the index for hooks to read."""

import json
from pathlib import Path
from typing import NamedTuple

from pipeline.files import write_private
from pipeline.recall import database


class Prepared(NamedTuple):
    stamp: str  # of what it was made from
    lines: list[str]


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
    return database.folder() / f"{name}.json"
