"""What a hook was called for, whatever the host's spelling."""

import json
import os
import re
import sys
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple, get_args

from pipeline import hosts
from pipeline.base.errors import UserError
from pipeline.hook.queue import Note
from pipeline.hosts.host import Event, Host
from pipeline.model.session import session_key

EVENTS: tuple[Event, ...] = get_args(Event)
SYNONYMS: dict[str, Event] = {
    "agentstop": "Stop",
    "stopfailure": "Stop",
    "save": "Stop",
    "precompress": "PreCompact",
    "userpromptsubmitted": "UserPromptSubmit",
}


class Call(NamedTuple):
    event: Event
    host: Host | None
    session_id: str
    transcript: str
    folder: str
    source: str  # why a session starts: "compact", "clear", "resume", "fork", or it is new
    prompt: str
    is_subagent: bool
    reset: str  # see `Quirks.last_reset`
    shape: str

    @property
    def host_name(self) -> str:
        return self.host.NAME if self.host else ""

    @property
    def key(self) -> str:
        return self.session_id and session_key(self.host_name, self.session_id)

    def note(self) -> Note:
        """No more than the worker needs."""
        if self.event == "SessionStart":
            return Note(self.event, self.host_name, cwd=self.folder, shape=self.shape)
        session_id = "" if os.path.isfile(self.transcript) else self.session_id
        place = (self.transcript, self.folder)
        return Note(self.event, self.host_name, session_id, *place, shape=self.shape)


def event_of(arguments: Sequence[str], payload: Mapping[str, Any]) -> Event:
    """The payload's event or else the command line's, since a host voids a reply to another."""
    known = SYNONYMS | {_plain(event): event for event in EVENTS}
    for host in hosts.HOSTS.values():
        known |= {_plain(name): event for event, name in host.EVENTS.items()}
    named = _text(payload, "hook_event_name", "hookEventName")
    words = (argument.rpartition("=")[2] for argument in arguments)
    for name in (named, *words):
        if event := known.get(_plain(name)):
            return event
    raise UserError(
        f"A hook was called for an event other than {', '.join(EVENTS)}. "
        "Remove it from the host's hook file."
    )


def call_of(event: Event, payload: Mapping[str, Any]) -> Call:
    """Fields of the wrong type count as missing."""
    roots = payload.get("workspace_roots")
    root = roots[0] if isinstance(roots, list) and roots and _is_path(roots[0]) else ""
    folder = _absolute(_native(root or _path(payload, "cwd") or os.environ.get("MEMPAL_DIR", "")))
    transcript = _native(_path(payload, "transcript_path", "transcriptPath"))
    host = hosts.sender_of(payload)
    quirks = hosts.quirks_of(host.NAME if host else "")
    return Call(
        event=event,
        host=host,
        session_id=_path(payload, "session_id", "sessionId", "conversation_id"),
        transcript=transcript and os.path.join(folder, os.path.expanduser(transcript)),
        folder=folder,
        source=_text(payload, "source").lower(),
        prompt=_text(payload, "prompt", "initial_prompt", "initialPrompt"),
        is_subagent=bool(_text(payload, "agent_id", "agentId")) or quirks.is_subagents(payload),
        reset=quirks.last_reset(event, payload),
        shape=shape_of(payload),
    )


def shape_of(payload: Mapping[str, Any]) -> str:
    """The payload's field names and types without its text, for the worker to check."""

    def blank(value: object) -> object:
        return None if value is None else type(value)()

    shape = {
        name: [*map(blank, value[:9])] if isinstance(value, list) else blank(value)
        for name, value in islice(payload.items(), 99)
        if len(name) < 30 and name.replace("_", "").isalpha()  # and so no secret
    }
    return json.dumps(shape)


def _native(path: str) -> str:
    """On Windows, Cursor writes a drive as `/c:/` and Git Bash as `/c/`."""
    if sys.platform == "win32" and (drive := re.match(r"/([A-Za-z]):?(?:/|$)", path)):
        return f"{drive[1]}:/{path[drive.end() :]}"
    return path


def _absolute(folder: str) -> str:
    if folder[1:3] in (":\\", ":/"):  # also under WSL, where it would pass for a relative path
        return folder
    try:
        return os.path.abspath(os.path.expanduser(folder))
    except FileNotFoundError:  # the folder that we run in was deleted
        return ""


def _text(payload: Mapping[str, Any], *names: str) -> str:
    return next((value for name in names if isinstance(value := payload.get(name), str)), "")


def _path(payload: Mapping[str, Any], *names: str) -> str:
    return next((value for name in names if _is_path(value := payload.get(name, ""))), "")


def _is_path(value: object) -> bool:
    if not isinstance(value, str) or not 0 < len(value) <= 4096 or "\0" in value:
        return False
    try:
        os.fsencode(value)
    except UnicodeError:
        return False
    return True


def _plain(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "")
