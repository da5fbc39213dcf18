"""What only some hosts need. Such a host names its own `QUIRKS`, and the rest get the defaults."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.hosts.host import Event
from pipeline.model.session import Session

Payload = Mapping[str, Any]


class Quirks(NamedTuple):
    # Whether it presents every notice as a warning, and so is told only of trouble.
    warns_of_notices: bool = False
    # The JSON lines, before the reply, through which it shows a warning.
    warning_lines: Callable[[str], list[dict[str, str]]] = lambda warning: []
    # A name for the last time that a chat lost its context, where no event tells of that.
    last_reset: Callable[[Event, Payload], str] = lambda event, payload: ""
    # Whether it leaves the brief out of its transcript, so that a resumed chat has lost it.
    forgets_brief: bool = False
    # Whether its transcripts pass for those of a host above it in the table.
    is_lookalike: bool = False
    # Whether a prompt is a subagent's, where the payload does not say.
    is_subagents: Callable[[Payload], bool] = lambda payload: False
    # The files that know more of a chat than the transcript which its hooks name.
    fuller_copies: Callable[[Path], list[Path]] = lambda transcript: []
    # The folders that were open beside a transcript, of which a chat belongs to one.
    roots: Callable[[Path], list[str]] = lambda transcript: []
    # The last moment that one of its times may stand for.
    latest_time: Callable[[str], str] = lambda time: time
    # For any file: what changes when it notes something of that transcript in another.
    side_stamp: Callable[[str], str] | None = None
    # The turns in some earlier parts and in the rest from an offset on: see `ingest.bookmarks`.
    read_on: Callable[[Path, bytes, bytes, int], Session | None] = lambda *parts: None
