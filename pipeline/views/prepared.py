"""Text that is kept ready for hooks, beside the index: briefs, and lines from elsewhere."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from pipeline.base import folders
from pipeline.base.files import delete, stamp, write_private
from pipeline.base.text import decode
from pipeline.model.session import Session
from pipeline.scrub import fingerprint
from pipeline.views import View


class PreparedTexts(View):
    """None is made from one session alone: the worker composes briefs after each capture."""

    VERSION = 1

    def put(self, session: Session, stamp: str) -> list[Path]:
        return []

    def remove(self, session: Session, remains: Session | None) -> None:
        """A brief could be composed again from the index, so they go when that is purged."""

    def purge(self) -> None:
        self.discard()

    def discard(self) -> None:
        for path in folder().glob("*.json"):
            delete(path)

    def is_current(self, keys: Collection[str] | None) -> bool:
        return read("identity").stamp == _identity_inputs()

    def update(self, keys: Collection[str] | None) -> None:
        from pipeline.privacy.admit import admit_text  # hooks load this module, and not that

        if not self.is_current(keys):
            inputs = _identity_inputs()
            write("identity", Prepared(inputs, admit_text(_identity_text()).split("\n")))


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


def _path(name: str) -> Path:
    return folder() / f"{name}.json"


def identity_lines() -> list[str]:
    """If the file has changed since it was scrubbed, only the lines that it still has."""
    saved = read("identity")
    if saved.stamp.partition(" ")[0] == stamp(folders.identity()):
        return [line for line in saved.lines if line]
    current = set(_identity_text().split("\n"))
    return [line for line in saved.lines if line and line in current]


def _identity_inputs() -> str:
    return f"{mark} {fingerprint()}" if (mark := stamp(folders.identity())) else ""


def _identity_text() -> str:
    try:
        return "\n".join(map(str.rstrip, decode(folders.identity().read_bytes()).splitlines()))
    except OSError:
        return ""
