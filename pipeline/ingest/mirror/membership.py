"""Which folder this computer mirrors to, under what name, and what it last heard of the others.

A copy of the data folder in another place, or on another machine, knows that it is a copy. A disk
image does not, and finds out by the `Installation`'s ticket.
"""

import os
import platform
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.archive import ledger
from pipeline.base import folders
from pipeline.base.files import short_name
from pipeline.ingest.mirror import files
from pipeline.model.installation import Installation
from pipeline.scrub import scrub

PAGE = "mirror"


class Computer(NamedTuple):
    name: str  # its subfolder's
    heard: str = ""  # when, by our clock
    written: str = ""  # its record's time, by its own
    erasures: str = ""  # a checksum of those that it has carried out


def folder() -> Path | None:
    chosen = ledger.read(PAGE).get("folder")
    return Path(chosen) if chosen else None


def set_folder(path: Path | None) -> None:
    if path != folder():
        note(folder=str(path or ""), computers=[], problem="")


def installation() -> Installation:
    """Without a name, if we have none yet or the data folder is a copy."""
    entries = ledger.read(PAGE)
    if entries.get("place") != _place():
        return Installation()
    return Installation(entries["name"], (), entries["ticket"], entries["offered"])


def renamed() -> Installation:
    return Installation(files.new_name(scrub(platform.node().partition(".")[0])))


def keep(ours: Installation) -> None:
    note(place=_place(), name=ours.name, ticket=ours.ticket, offered=ours.offered)


def computers() -> list[Computer]:
    return [Computer(*each) for each in ledger.read(PAGE).get("computers", ())]


def problem() -> str:
    """That of the last run."""
    return str(ledger.read(PAGE).get("problem", ""))


def note(**facts: Any) -> None:
    with ledger.editing(PAGE) as entries:
        entries.update(facts)


def _place() -> str:
    machine = b""
    with suppress(OSError):
        machine = Path("/etc/machine-id").read_bytes()
    return short_name(machine + os.fsencode(os.path.realpath(folders.home())))
