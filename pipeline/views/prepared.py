"""Text that is kept ready for hooks, beside the index: briefs, and lines from elsewhere."""

import json
from pathlib import Path
from typing import NamedTuple

from pipeline.base import folders
from pipeline.base.files import stamp, write_private
from pipeline.base.text import decode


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
    from pipeline.model.marking import without_marked
    from pipeline.privacy.markers import without_private
    from pipeline.scrub import scrub  # hooks import this module, and must not load the rules

    return scrub(without_private(without_marked(text)))


def rules_stamp() -> str:
    from pipeline.scrub import fingerprint

    return fingerprint()


def _path(name: str) -> Path:
    return folder() / f"{name}.json"


def identity_path() -> Path:
    return Path.home() / ".mempalace" / "identity.txt"


def is_identity_current() -> bool:
    return read("identity").stamp == _identity_inputs()


def prepare_identity() -> None:
    if not is_identity_current():
        inputs = _identity_inputs()
        write("identity", Prepared(inputs, scrubbed(_identity_text()).split("\n")))


def identity_lines() -> list[str]:
    """If the file has changed since it was scrubbed, only the lines that it still has."""
    saved = read("identity")
    if saved.stamp.partition(" ")[0] == stamp(identity_path()):
        return [line for line in saved.lines if line]
    current = set(_identity_text().split("\n"))
    return [line for line in saved.lines if line and line in current]


def _identity_inputs() -> str:
    return f"{mark} {rules_stamp()}" if (mark := stamp(identity_path())) else ""


def _identity_text() -> str:
    try:
        return "\n".join(map(str.rstrip, decode(identity_path().read_bytes()).splitlines()))
    except OSError:
        return ""
