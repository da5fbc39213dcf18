"""VS Code's two stores: chats (saved whole, as a log of changes, or exported) and transcripts."""

import os
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from pipeline.base import times
from pipeline.base.errors import UserError
from pipeline.hosts.copilot.events import Events, is_event
from pipeline.hosts.copilot.prompts import is_compaction, is_machine_made, plain_title, take_prompt
from pipeline.hosts.editors import path_of
from pipeline.hosts.reading import tools
from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import Record, list_at, records_at, text_at, value_at
from pipeline.hosts.reading.opening import MEBIBYTE, head_of
from pipeline.hosts.reading.records import Records, first_record, is_only_begun, parse
from pipeline.hosts.vscode import NAME
from pipeline.hosts.vscode.calls import Calls
from pipeline.hosts.vscode.folders import Work, roots_of
from pipeline.hosts.vscode.responses import take_compaction, take_response
from pipeline.hosts.vscode.state import is_change, is_state, replay
from pipeline.hosts.vscode.storage import chats_beside, storage_of
from pipeline.model.session import Session

CHAT_LIMIT = 512 * MEBIBYTE  # a whole chat is one record; JavaScript cannot write a longer one

_CANCELLED_OR_FAILED = (2, 3)
_MACHINE_FLAGS = ("isSystemInitiated", "confirmation", "hiddenFromTranscript")
_OPENING = re.compile(rb'"responderUsername"\s*:|"requests"\s*:\s*\[\s*\{\s*"requestId"')


class Transcript(Events):
    """It calls a command a success even if it failed, and an edit even if it changed nothing."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.work = Work(roots_of(path), self.dialogue)
        self._has_chat = bool(chats_beside(path))  # which tells what was really edited

    def take_call(self, tool: str, arguments: Record, call_id: str) -> None:
        self.work.add(tool, arguments)
        files = tools.edited_files(tool, arguments)
        self.dialogue.call(tool, {} if files and self._has_chat else arguments, call_id)
        for file in files:
            self.dialogue.visit(os.path.dirname(file))
        if not files:
            self.dialogue.result(call_id, "", unknown=True)
        elif not self._has_chat:
            self.dialogue.awaited.add(call_id)

    def take_outcome(self, call_id: str, result: Record, output: str) -> None:
        failed = result.get("success") is False
        self.dialogue.result(call_id, "", failed=failed, unknown=not failed)


def recognises(head: bytes) -> bool:
    if record := first_record(head):
        return is_event(record) or is_state(record) or is_change(record)
    return head.lstrip().startswith(b"{") and _OPENING.search(head) is not None


def read(path: Path) -> Iterator[Session]:
    return _read_transcript(path) if _is_transcript(path) else _read_chat(path)


def _read_transcript(path: Path) -> Iterator[Session]:
    transcript = Transcript(path)
    records = Records(path, skim=transcript.is_noise)
    for record in records:
        transcript.take(record)
    session = transcript.session(NAME, text_at(transcript.start, "data", "sessionId") or path.stem)
    yield session._replace(folder=transcript.work.root() or session.folder)
    records.check_complete()


def _read_chat(path: Path) -> Iterator[Session]:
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
    return any(map(is_event, chain([parse(head_of(path)) or {}], islice(short, 200))))


def _session(state: Record, path: Path) -> Session:
    dialogue, requests = Dialogue(), records_at(state, "requests")
    described, named = roots_of(path), _roots_named_in(state, requests)
    work = Work(roots := described or named, dialogue)
    for request in requests:
        _take_request(dialogue, request)
        if len(roots) > 1:
            work.add_edits((calls := Calls(request)).applied())
            for _, tool, arguments in calls.requested():
                work.add(tool, arguments)
    if "requests" not in state or len(requests) < len(list_at(state, "requests")):
        dialogue.cannot_read(state)
    results = [value_at(request, "result", "metadata") for request in requests]
    own_id = text_at(state, "sessionId") or (path.stem if storage_of(path) else "")
    known = [own_id, *(text_at(result, "sessionId") for result in results)]
    session_id, *aliases = dict.fromkeys(filter(None, known)) or [_derived_id(requests, path)]
    session = dialogue.session(NAME, session_id)
    return session._replace(
        title=plain_title(text_at(state, "customTitle") or text_at(state, "computedTitle")),
        started=session.started or times.normalise(state.get("creationDate")),
        updated=session.updated or times.normalise(state.get("lastMessageDate")),
        folder=work.root() or ("" if described else named[0]),
        aliases=tuple(aliases),
    )


def _roots_named_in(state: Record, requests: list[Record]) -> list[str]:
    """A chat outside a known workspace may name its roots itself."""
    keys = (text_at(request, "result", "metadata", "cacheKey") for request in requests)
    lists = (text_at(state, "workingDirectory"), *keys)
    uris = next((each for each in lists if each.startswith(("file://", "vscode-remote://"))), "")
    return list(map(path_of, uris.split(",")))


def _derived_id(requests: list[Record], path: Path) -> str:
    """For an export made before any reply was finished."""
    from uuid import NAMESPACE_URL, uuid5

    first = text_at(requests[0], "requestId") if requests else ""
    return first.removeprefix("request_") or str(uuid5(NAMESPACE_URL, path.absolute().as_uri()))


def _take_request(dialogue: Dialogue, request: Record) -> None:
    prompt = text_at(request, "message", "text") or text_at(request, "message")
    dialogue.time = request.get("timestamp")
    if not (is_machine_made(prompt) or any(map(request.get, _MACHINE_FLAGS))):
        request_id = text_at(request, "requestId")
        if not take_prompt(dialogue, prompt, request_id):
            dialogue.begin("", request_id)  # an attachment alone
    if not prompt:
        dialogue.cannot_read(request)
    dialogue.time = value_at(request, "modelState", "completedAt") or dialogue.time
    if is_compaction(prompt):
        take_compaction(dialogue, request)
        return
    take_response(dialogue, request)
    has_failed = request.get("isCanceled") or value_at(request, "result", "errorDetails")
    if has_failed or value_at(request, "modelState", "value") in _CANCELLED_OR_FAILED:
        dialogue.interrupt()
