"""Tickets, by which a chat's Stop hook does again what it did after the last reply.

Loading all that decides whether a chat may be captured takes twice as long as starting Python, and
the answer seldom changes. A ticket is named after what it rests on, and holds no path. At worst, a
stale one has the worker look at a chat that it then refuses. This module imports next to nothing.
"""

import json
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from zlib import adler32, crc32

from pipeline import __version__
from pipeline.hook import spawning

_PLACE = ("transcript_path", "cwd")  # in a payload, and in a note
_OWN_FILES = (
    *("config.yaml", "config.yml", "archive/ledger"),  # the folder changes with any page in it
    *("run/health/hook.json", "run/health/queue.json"),  # failures, which a full run would clear
)
_REPOSITORY_FILES = (".palace-keeper.yaml", ".palace-keeper.yml")


class Ticket:
    """Make it before anything is decided, so that a change meanwhile voids it."""

    def __init__(self, arguments: Sequence[str], payload: Mapping[str, object]) -> None:
        self._home = os.environ.get("PALACE_KEEPER_HOME", "")  # which the launcher sets
        self._place = {name: str(payload.get(name)) for name in _PLACE}
        grounds = [
            *(__version__, arguments, payload.get("hook_event_name"), self._place),
            [(name, type(value)) for name, value in payload.items()],
            [each for each in os.environ.items() if each[0].startswith("PALACE_KEEPER_")],
            list(map(_stamp, self._watched())),
        ]
        content = ascii(grounds).encode()
        name = f"ticket-{crc32(content):08x}{adler32(content):08x}.json"
        self._file = os.path.join(self._home, "run", "sessions", name)

    def use(self) -> bytes | None:
        """Queue the note, start the worker and return the reply, if the ticket was issued."""
        if not (os.path.isabs(self._home) and os.path.isfile(self._place["transcript_path"])):
            return None
        try:
            with open(self._file, "rb") as file:
                note, reply = json.load(file)
            name = f"{time.time_ns()}-{os.urandom(4).hex()}.json"
            _write(os.path.join(self._home, "run", "queue", "capture", name), note | self._place)
            spawning.start("capture", self._home)
        except (OSError, ValueError, TypeError):
            return None
        return str(reply).encode()

    def issue(self, note: Mapping[str, str], reply: str) -> None:
        """For a Stop that went well, if its note names nothing but the payload's own paths."""
        if os.path.isabs(self._home) and self._place.items() <= note.items():
            rest = {name: text for name, text in note.items() if text and name not in _PLACE}
            os.makedirs(os.path.dirname(self._file), mode=0o700, exist_ok=True)
            _write(self._file, [rest, reply])

    def _watched(self) -> Iterator[str]:
        yield from (os.path.join(self._home, name) for name in _OWN_FILES)
        folder, below = self._place["cwd"][:4096], ""
        while folder != below:
            yield from (os.path.join(folder, name) for name in _REPOSITORY_FILES)
            folder, below = os.path.dirname(folder), folder


def _stamp(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino


def _write(path: str, value: object) -> None:
    partial = f"{path}.{os.getpid()}.palace-keeper-partial"
    with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(json.dumps(value).encode())
    os.replace(partial, path)
