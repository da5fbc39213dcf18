"""For each host in the table, a module here whose `WRITERS` save made-up events in its formats."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from pipeline.hosts import HOSTS


class Prompt(NamedTuple):
    text: str
    minute: int


class Reply(NamedTuple):
    text: str


class Edit(NamedTuple):
    path: str


class Command(NamedTuple):
    text: str
    output: str
    exit_code: int


class HostTurn(NamedTuple):
    """The host speaks in the person's name."""

    text: str


class Unknown(NamedTuple):
    """A record of a kind that a later version may write."""

    text: str


def cut_off_file(write, events):
    """The host is in the middle of writing the last event."""
    path = write(events)
    content = path.read_bytes()
    path.write_bytes(content[: content.index(events[-1].text.encode()) + 3])
    return path


class Writer(NamedTuple):
    """`write(events, folder)` saves the chat where its host would, and returns its transcript."""

    write: Callable
    cut_off: Callable = cut_off_file
    has_outcomes: bool = True  # whether the format records how a command ended


def writers():
    """Each with its host's name, by the name of its format."""
    return {
        name: (host, writer)
        for host in HOSTS
        for name, writer in import_module(f"{__name__}.{host.replace('-', '_')}").WRITERS.items()
    }
