"""Reading the queue's notes, and finding the transcripts that they mean."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pipeline import health, hosts
from pipeline.base import schema
from pipeline.base.errors import UserError
from pipeline.base.files import delete, read_private
from pipeline.hook import queue
from pipeline.hook.queue import Note, Tray
from pipeline.ingest import discover
from pipeline.scrub import scrub


def read(path: Path, tray: Tray) -> Note | None:
    """The note, unless another process has dealt with it. A damaged one is reported and dropped."""
    try:
        fields = json.loads(read_private(path))
        if tray not in ("embedder", "miner", "mirror", "team"):
            schema.check(fields, "hook-payload", source=path)
        note = Note(**{name: str(fields.get(name) or "") for name in Note._fields})
        _check_payload(note)
        return note._replace(shape="")
    except FileNotFoundError:
        return None
    except (ValueError, AttributeError, UserError):
        advice = "The next chat's start finds its session anyway."
        health.record_failure("capture", f"Dropped the damaged note {path}. {advice}")
        delete(path)
        return None


def waiting(tray: Tray) -> dict[Path, Note]:
    return {path: note for path in queue.waiting(tray) if (note := read(path, tray))}


def by_session(notes: dict[Path, Note]) -> dict[Note, dict[Path, Note]]:
    """The notes that mean one transcript, under what they have in common."""
    groups: dict[Note, dict[Path, Note]] = {}
    for path, note in notes.items():
        if note.hook_event_name != "SessionStart":
            groups.setdefault(note._replace(hook_event_name=""), {})[path] = note
    return groups


def starts(notes: dict[Path, Note]) -> dict[Path, Note]:
    """The notes that ask for a sweep."""
    return {path: note for path, note in notes.items() if note.hook_event_name == "SessionStart"}


def keep_for_retry(session: Note) -> None:
    """A note with a secret in its paths is not kept, which leaves its chat to the sweep."""
    with suppress(UserError):  # broken rules may be why the save failed
        if any(scrub(field) != field for field in session):
            return
    if session not in waiting("failed").values():
        queue.add("failed", session)


def discard(paths: Iterable[Path]) -> None:
    for path in paths:
        delete(path)


def transcripts_of(note: Note) -> list[Path]:
    """The file that the payload names; else those named after its id; else its folder's newest."""
    if os.path.isfile(note.transcript_path):
        named = Path(note.transcript_path)
        return [*hosts.quirks_of(note.host).fuller_copies(named), named]
    return discover.find_transcript(hosts.HOSTS.get(note.host), note.session_id, note.cwd)


def _check_payload(note: Note) -> None:
    """A host that changes its payload shows in `status`. Its chat is saved all the same."""
    if note.shape:
        step, sender = f"payload-{note.hook_event_name}", note.host or "an unknown host"
        try:
            schema.check(json.loads(note.shape), "hook-payload", source=f"A payload from {sender}")
            health.clear(step)
        except UserError as error:
            advice = "The host may have changed: upgrade palace-keeper, or report this."
            health.record_failure(step, f"{error} {advice}")
