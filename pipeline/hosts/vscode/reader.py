"""VS Code's chats: saved whole, as a log of changes, or exported. Its transcripts are events."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from pipeline.base import times
from pipeline.base.errors import UserError
from pipeline.hosts.copilot_cli import reader as events
from pipeline.hosts.editors import path_of
from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import Record, list_at, records_at, text_at, value_at
from pipeline.hosts.reading.opening import MEBIBYTE, head_of
from pipeline.hosts.reading.records import Records, first_record, is_only_begun, parse
from pipeline.hosts.reading.wrappers import without_spans
from pipeline.hosts.vscode import NAME
from pipeline.hosts.vscode.buttons import is_machine_made
from pipeline.hosts.vscode.responses import take_response
from pipeline.hosts.vscode.state import is_change, is_state, replay
from pipeline.hosts.vscode.storage import folder_of, is_in_storage
from pipeline.model.session import Session

CHAT_LIMIT = 512 * MEBIBYTE  # a whole chat is one record; JavaScript cannot write a longer one

_CANCELLED_OR_FAILED = (2, 3)
_MACHINE_FLAGS = ("isSystemInitiated", "confirmation", "hiddenFromTranscript")
_OPENING = re.compile(rb'"responderUsername"\s*:|"requests"\s*:\s*\[\s*\{\s*"requestId"')


def recognises(head: bytes) -> bool:
    if record := first_record(head):
        is_transcript = events.is_event(record) and events.is_from_vscode(record)
        return is_transcript or is_state(record) or is_change(record)
    return head.lstrip().startswith(b"{") and _OPENING.search(head) is not None


def read(path: Path) -> Iterator[Session]:
    if _is_transcript(path):
        yield from events.read(path)
        return
    records = Records(path, limit=CHAT_LIMIT)
    state, has_start = replay(records)
    yield _session(_log_beside(path, state) or state, path)
    records.check_complete()
    if not has_start and not is_only_begun(path):
        raise UserError(
            "this VS Code chat is cut short or damaged. If VS Code is still saving it, run again"
        )


def _log_beside(path: Path, state: Record) -> Record | None:
    """VS Code leaves a chat's document in place when it goes on with a log."""
    if (log := path.with_suffix(".jsonl")) == path or not log.is_file():
        return None
    newer, _ = replay(Records(log, limit=CHAT_LIMIT))
    is_same_chat = newer.get("sessionId") == state.get("sessionId")
    return newer if is_same_chat and newer.get("requests") else None


def _is_transcript(path: Path) -> bool:
    """A transcript opens with a short event, so no long record needs to be parsed."""
    short = Records(path, skim=lambda line: len(line) > 4096, limit=4096)
    return any(map(events.is_event, chain([parse(head_of(path)) or {}], islice(short, 200))))


def _session(state: Record, path: Path) -> Session:
    dialogue, requests = Dialogue(), records_at(state, "requests")
    for request in requests:
        _take_request(dialogue, request)
    if "requests" not in state or len(requests) < len(list_at(state, "requests")):
        dialogue.cannot_read(state)
    results = [value_at(request, "result", "metadata") for request in requests]
    own_id = text_at(state, "sessionId") or (path.stem if is_in_storage(path) else "")
    known = [own_id, *(text_at(result, "sessionId") for result in results)]
    session_id, *aliases = dict.fromkeys(filter(None, known)) or [_derived_id(requests, path)]
    session = dialogue.session(NAME, session_id)
    named = [text_at(state, "workingDirectory"), *(text_at(each, "cacheKey") for each in results)]
    uris = [uri for uri in named if re.fullmatch(r"(?:file|vscode-remote)://[^\s,]+", uri)]
    return session._replace(
        title=text_at(state, "customTitle") or text_at(state, "computedTitle"),
        started=session.started or times.normalise(state.get("creationDate")),
        updated=session.updated or times.normalise(state.get("lastMessageDate")),
        folder=folder_of(path) or path_of("".join(uris[:1])),
        aliases=tuple(aliases),
    )


def _derived_id(requests: list[Record], path: Path) -> str:
    """For an export made before any reply was finished."""
    from uuid import NAMESPACE_URL, uuid5

    first = text_at(requests[0], "requestId") if requests else ""
    return first.removeprefix("request_") or str(uuid5(NAMESPACE_URL, path.absolute().as_uri()))


def _take_request(dialogue: Dialogue, request: Record) -> None:
    prompt = text_at(request, "message", "text") or text_at(request, "message")
    dialogue.time = request.get("timestamp")
    if not (is_machine_made(prompt) or any(map(request.get, _MACHINE_FLAGS))):
        dialogue.begin(without_spans(prompt, "system-reminder"), text_at(request, "requestId"))
    if not prompt:
        dialogue.cannot_read(request)
    dialogue.time = value_at(request, "modelState", "completedAt") or dialogue.time
    take_response(dialogue, request)
    has_failed = request.get("isCanceled") or value_at(request, "result", "errorDetails")
    if has_failed or value_at(request, "modelState", "value") in _CANCELLED_OR_FAILED:
        dialogue.interrupt()
