"""What we did unasked, or did not do, and the person has to be told. Hooks load this.

The next hook or command tells each notice once, and `status` lists it for a week. A notice never
quotes a chat.
"""

import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pipeline.base import folders
from pipeline.base.files import delete, short_name, write_private

LISTED_FOR = 7 * 24 * 3600  # seconds after it was told


class Notice(NamedTuple):
    message: str
    session: str = ""  # the key of the one that it is about


def post(notice: Notice) -> None:
    if not _path("told", notice).exists():
        write_private(_path("untold", notice), json.dumps(notice), durable=False)


def untold() -> list[Notice]:
    """The oldest first."""
    return list(_read("untold").values())


def recent() -> list[Notice]:
    return [*_read("told").values(), *untold()]


def mark_told(told: Iterable[Notice]) -> None:
    with suppress(OSError):
        for notice in told:
            write_private(_path("told", notice), json.dumps(notice), durable=False)
            delete(_path("untold", notice))


def take() -> list[str]:
    """The untold messages, for a caller that is sure to show them."""
    mark_told(waiting := untold())
    return [notice.message for notice in waiting]


def forget(session: str) -> None:
    for path, notice in (_read("told") | _read("untold")).items():
        if notice.session == session:
            delete(path)


def _read(state: str) -> dict[Path, Notice]:
    found = {}
    with suppress(OSError), os.scandir(_folder(state)) as entries:
        for entry in sorted(entries, key=lambda entry: entry.stat().st_mtime_ns):
            if state == "told" and entry.stat().st_mtime < time.time() - LISTED_FOR:
                delete(Path(entry))
            elif entry.name.endswith(".json"):
                with suppress(OSError, ValueError, TypeError):
                    found[Path(entry)] = Notice(*map(str, json.loads(Path(entry).read_bytes())))
    return found


def _path(state: str, notice: Notice) -> Path:
    return _folder(state) / f"{short_name(notice.message.encode(errors='replace'))}.json"


def _folder(state: str) -> Path:
    return folders.run() / "notices" / state
