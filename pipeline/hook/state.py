"""What hooks remember of a live session, and the list of recent injections.

Neither holds chat text, nor the id from a payload: a session is known by a checksum of its key.
"""

import json
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pipeline.base import folders, times
from pipeline.base.files import delete, read_private, short_name, write_private
from pipeline.base.locks import LockHeld, lock

KEPT_INJECTIONS = 100
STALE_AFTER = 14 * 24 * 3600  # seconds; some hosts never say that a session has ended


class State(NamedTuple):
    briefed: float = 0  # when; 0 if a brief is due
    briefed_for: str = ""  # the kind of start that the last brief answered
    compacted: bool = False  # since the last brief, which the model has therefore lost
    given: Sequence[str] = ()  # ids of what was recalled for its prompts
    last_prompt: str = ""  # see `injecting._likeness`
    kept_out: bool = False
    mined_prompts: int = 0
    reset: str = ""  # the last that a brief answered; see `Quirks.last_reset`


class Injected(NamedTuple):
    time: str
    kind: Literal["brief", "recall"]
    host: str
    session: str  # its key; empty while the session is not in the archive
    ids: Sequence[str]  # of the exchanges that it quoted
    characters: int


def load(key: str) -> State:
    with suppress(OSError, ValueError, TypeError):
        return State(**json.loads(read_private(_path(key))))
    return State()


def locked() -> AbstractContextManager[None]:
    """Hold this from loading a state until saving it, and do nothing slow meanwhile."""
    return lock("hook-state", wait=0.5)


def save(key: str, state: State) -> None:
    write_private(_path(key), json.dumps(state._asdict()), durable=False)


def change(key: str, **fields: Any) -> None:
    with locked():
        save(key, load(key)._replace(**fields))


def clear(key: str) -> None:
    """Forget all but what nothing else would tell the session's next resume."""
    last = load(key)
    if last.compacted or last.kept_out:
        save(key, State(compacted=last.compacted, kept_out=last.kept_out))
    else:
        delete(_path(key))


def clear_stale() -> None:
    for path in _folder().glob("*"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - STALE_AFTER:
                path.unlink()
    with suppress(LockHeld), locked():
        if len(lines := _log_lines()) > KEPT_INJECTIONS:
            write_private(_log(), b"\n".join(lines[-KEPT_INJECTIONS:]) + b"\n", durable=False)


def record_injection(
    key: str, kind: Literal["brief", "recall"], text: str, ids: Sequence[str]
) -> None:
    """Call this under `locked`."""
    entry = Injected(times.now(), kind, key.partition("/")[0], _tag(key), ids, len(text))
    with open(os.open(_log(), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "ab") as log:
        log.write(json.dumps(entry._asdict()).encode() + b"\n")


def injections_into(key: str) -> list[Injected]:
    return [entry for entry in _injections() if entry.session == _tag(key)]


def recent_injections(archived: Iterable[str]) -> list[Injected]:
    """What chats were given lately, newest first. Those with one of these keys are named by it."""
    keys = {_tag(key): key for key in archived}
    return [entry._replace(session=keys.get(entry.session, "")) for entry in _injections()][::-1]


def _injections() -> Iterator[Injected]:
    for line in _log_lines():
        with suppress(ValueError, TypeError):
            yield Injected(**json.loads(line))


def _log_lines() -> list[bytes]:
    with suppress(OSError):
        return _log().read_bytes().splitlines()
    return []


def _tag(key: str) -> str:
    return short_name(os.fsencode(key))


def _path(key: str) -> Path:
    return _folder() / f"{_tag(key)}.json"


def _folder() -> Path:
    return folders.run() / "sessions"


def _log() -> Path:
    return folders.run() / "injections.jsonl"
