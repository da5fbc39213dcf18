"""Numbers and times from an address or a form, where anything may stand."""

from flask import request

from pipeline.errors import UserError
from pipeline.recall import dates

LARGEST = 1_000_000


class Mistake(UserError):
    """What is wrong with a form, to be shown beside it."""


def number(name: str, default: int = 1) -> int:
    return min(max(request.args.get(name, default, type=int), 1), LARGEST)


def span(since: str, until: str) -> tuple[str, str]:
    """From the start of one day to the end of another, as stored times. Either may be empty."""
    start, end = _period(since)[0], _period(until)[1]
    if start and end and start >= end:
        raise Mistake("That span of time ends before it starts.")
    return start, end


def _period(text: str) -> tuple[str, str]:
    try:
        return dates.period(text) if text.strip() else ("", "")
    except (ValueError, OverflowError):
        raise Mistake(f"“{text}” is not a time such as 2026-03-02.") from None
