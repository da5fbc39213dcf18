"""Times and hosts as the page words them. A stored time may be empty, or only a date."""

from contextlib import suppress
from datetime import date

from pipeline import times
from pipeline.hosts import HOSTS
from pipeline.recall.dates import day_of


def ago(time: str) -> str:
    with suppress(ValueError, OverflowError):
        return times.ago(time)
    return "undated"


def clock(time: str) -> str:
    with suppress(ValueError, OverflowError, OSError):
        return f"{times.parse(time).astimezone():%H:%M}"
    return ""


def day(time: str) -> str:
    try:
        then = date.fromisoformat(day_of(time))
    except ValueError:
        return "Undated"
    named = {0: "Today", 1: "Yesterday"}.get((date.today() - then).days)
    return named or f"{then:%a} {then.day} {then:%b %Y}"


def host_label(host: str) -> str:
    return HOSTS[host].LABEL if host in HOSTS else host


def host_colour(host: str) -> str:
    """A class of the style sheet. Imported chats of no host share the last."""
    return f"host-{list(HOSTS).index(host)}" if host in HOSTS else "host-other"
