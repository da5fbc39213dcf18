"""What a check is given, and what it yields."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple


class Finding(NamedTuple):
    status: Literal["ok", "warning", "fault"]
    message: str
    fix: str = ""


Check = Callable[[Path], Iterator[Finding]]  # takes the workspace


def ok(message: str) -> Finding:
    return Finding("ok", message)


def warning(message: str, fix: str = "") -> Finding:
    return Finding("warning", *_with_fix(message, fix))


def fault(message: str, fix: str = "") -> Finding:
    return Finding("fault", *_with_fix(message, fix))


def _with_fix(message: str, fix: str) -> tuple[str, str]:
    """Our messages end with what to do, so one without a `fix` has it as its last sentence."""
    cause, _, advice = message.rpartition(". ")
    return (message, fix) if fix or not cause else (f"{cause}.", advice)
