"""How each step last went, and a bounded log of what failed: the facts behind `status`."""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pipeline.base import folders, times
from pipeline.base.files import files_in, write_private
from pipeline.base.text import decode
from pipeline.model.session import REDACTED

LOG_LINES = 200


class Outcome(NamedTuple):
    step: str
    time: str
    error: str = ""  # with its fix; empty if the last run went well
    succeeded: str = ""  # when the step last went well


class Unreadable(NamedTuple):
    """A transcript that could not be read when it was last tried."""

    path: str
    reason: str


def record_success(step: str) -> None:
    now = times.now()
    _save(Outcome(step, now, succeeded=now))


def scrubbed(message: str) -> str:
    """A failure's message as it may be kept, by us or by a host: it may name a path."""
    try:
        from pipeline.scrub import scrub  # only a failure pays for loading the rules

        # Hosts spell a folder with dashes for all signs, which hides a token's prefix from rules.
        message = re.sub(r"(?<=-)[A-Za-z0-9]{20,}", REDACTED, scrub(message))
        return " ".join(message.split())
    except Exception:
        return "The scrub rules do not load. Run `palace-keeper scrub` to see why."


def record_failure(step: str, message: str) -> None:
    """Remember a message from `errors.describe`. Never raises, since the disk may be the fault."""
    message = scrubbed(message)[:1000]
    before = outcomes().get(step)
    outcome = Outcome(step, times.now(), message, before.succeeded if before else "")
    _save(outcome)
    with suppress(OSError):
        lines = log_file().read_bytes().splitlines(keepends=True) if log_file().exists() else []
        lines.append(f"{outcome.time} {step}: {message}\n".encode(errors="replace"))
        write_private(log_file(), b"".join(lines[-LOG_LINES:]), durable=False)


def clear(step: str) -> None:
    with suppress(OSError):
        (_folder() / f"{step}.json").unlink()


def rewrite(change: Callable[[str], str]) -> None:
    """Apply `change` to the messages. They name files, and a name may hold an erased text."""
    if log_file().exists():
        write_private(log_file(), change(decode(log_file().read_bytes())), durable=False)
    for outcome in outcomes().values():
        if outcome.error:
            _save(outcome._replace(error=change(outcome.error)))
    _save_unreadable([Unreadable(*map(change, each)) for each in unreadable()])


def record_unreadable(faults: Iterable[tuple[str, str]], tried: Iterable[str] | None) -> None:
    """These paths and reasons take the place of what was known of the files `tried`, or of all."""
    new = [Unreadable(scrubbed(path), scrubbed(reason)[:1000]) for path, reason in faults]
    earlier = [] if tried is None else unreadable()
    outdated = {each.path for each in new}.union(map(scrubbed, tried) if earlier and tried else ())
    _save_unreadable(sorted([*new, *(each for each in earlier if each.path not in outdated)]))


def unreadable() -> list[Unreadable]:
    with suppress(OSError, ValueError, TypeError):
        return [Unreadable(*each) for each in json.loads(_unreadable_file().read_bytes())]
    return []


def outcomes() -> dict[str, Outcome]:
    found = {}
    for path in files_in(_folder(), ".json"):
        with suppress(OSError, ValueError, TypeError):
            outcome = Outcome(**json.loads(path.read_bytes()))
            found[outcome.step] = outcome
    return found


def last_error() -> Outcome | None:
    """The newest failure that no later run of the same step has cleared."""
    failing = (outcome for outcome in outcomes().values() if outcome.error)
    return max(failing, key=lambda outcome: outcome.time, default=None)


def log_file() -> Path:
    return folders.run() / "errors.log"


def _folder() -> Path:
    return folders.run() / "health"


def _unreadable_file() -> Path:
    return folders.run() / "unreadable.json"


def _save_unreadable(faults: list[Unreadable]) -> None:
    with suppress(OSError):
        if faults:
            write_private(_unreadable_file(), json.dumps(faults), durable=False)
        else:
            _unreadable_file().unlink(missing_ok=True)


def _save(outcome: Outcome) -> None:
    with suppress(OSError):
        path = _folder() / f"{outcome.step}.json"
        write_private(path, json.dumps(outcome._asdict()), durable=False)
