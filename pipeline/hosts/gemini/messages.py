"""The messages of a Gemini chat: all that were ever said, each once.

The log's removals and patches are not applied. They edit what the model is sent, and would take
away all that came before a compression or a rewind.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pipeline.base import times
from pipeline.hosts.reading.fields import (
    Record,
    blocks_at,
    prose_at,
    record_at,
    records_at,
    text_at,
)
from pipeline.hosts.reading.wrappers import inside, without_spans

_KINDS = ("user", "gemini", "info", "warning", "error")
_ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"
_ATTACHED_FILES = "--- Content from referenced files ---"
_NAMED_FOLDER = re.compile(r"\*\*Workspace Directories:\*\*\n +- (.+)")
_CONTEXT = "<session_context>"
_SUMMARY_OPENINGS = ("<state_snapshot>", "<scratchpad>")
_TALKING_TOOLS = ("ask_user", "exit_plan_mode")
_KEPT_ARGUMENTS = ("file_path", "path", "command", "dir_path", "directory", "questions")
_COPIES_TAKE_SECONDS = 2


class Call(NamedTuple):
    """A tool call, with the little that is kept of it."""

    tool: str
    id: str
    arguments: Record
    status: str
    output: str


class Message(NamedTuple):
    kind: str  # one of `_KINDS`, or "summary"
    text: str
    time: object
    calls: list[Call]
    is_live: bool  # it has fields that a copy never has


class Log:
    """A chat's records, added up."""

    def __init__(self) -> None:
        self.header: Record = {}
        self.folder = ""  # as the model was told it
        self._messages: dict[str, Message] = {}
        self._last_before_patch: set[str] = set()

    @staticmethod
    def understands(record: Record) -> bool:
        if "sessionId" in record:
            return all(map(_is_message, records_at(record, "messages")))
        return _is_message(record) or any(key.startswith("$") for key in record)

    def take(self, record: Record) -> None:
        changes = record_at(record, "$set") or (record if "sessionId" in record else {})
        self.header |= {key: value for key, value in changes.items() if key != "messages"}
        for message in records_at(changes, "messages") or [record]:
            key = text_at(message, "id") or f"#{len(self._messages)}"
            # A message is written again as its calls go on. A list may give a bare copy of it.
            is_bare_copy = message is not record and key in self._messages
            if "type" in message and not is_bare_copy:
                self._messages[key] = _message(message)
            if not self.folder and (text := prose_at(message, "content")).startswith(_CONTEXT):
                self.folder = "".join(_NAMED_FOLDER.findall(text)[:1])
        if "$patch" in record or "messages" in record_at(record, "$set"):
            self._last_before_patch.add(next(reversed(self._messages), ""))

    def messages(self) -> Iterable[Message]:
        """Each message once. After its summary, a compression repeats the latest under new ids."""
        said: set[tuple[str, str]] = {("gemini", _ACKNOWLEDGEMENT)}
        summary: Message | None = None
        for key, message in self._messages.items():
            if summary and (message.is_live or not _are_together(summary, message)):
                summary = None
            if not (summary and (message.kind, message.text.strip()) in said):
                yield message
            said.add((message.kind, message.text.strip()))
            if message.kind == "summary":
                summary = message
            if key in self._last_before_patch:
                summary = None


def _is_message(record: Record) -> bool:
    return "content" in record and record.get("type") in _KINDS


def _are_together(first: Message, second: Message) -> bool:
    start, end = times.normalise(first.time), times.normalise(second.time)
    if not (start and end):
        return True
    return (times.parse(end) - times.parse(start)).total_seconds() < _COPIES_TAKE_SECONDS


def _message(record: Record) -> Message:
    kind = text_at(record, "type").strip().lower()
    parts = blocks_at(record, "displayContent") or blocks_at(record, "content")
    text = "".join(text_at(part, "text") for part in parts if not part.get("thought"))
    if kind == "user":
        text = without_spans(text, "hook_context", "session_context")
        if "</state_snapshot>" in text and text.lstrip().startswith(_SUMMARY_OPENINGS):
            kind, text = "summary", inside(text, "state_snapshot").strip()
        elif _ATTACHED_FILES in text:
            text = text.partition(_ATTACHED_FILES)[0].rstrip()
        elif any("functionResponse" in part for part in parts):
            text = text.partition("User hints:\n")[2]
    calls = [_call(call) for call in records_at(record, "toolCalls")]
    is_live = any(key in record for key in ("displayContent", "model", "toolCalls"))
    return Message(kind, text, record.get("timestamp"), calls, is_live)


def _call(call: Record) -> Call:
    tool, arguments = text_at(call, "name"), record_at(call, "args")
    results = records_at(call, "result")
    output = "".join(text_at(part, "functionResponse", "response", "output") for part in results)
    # The contents of files are not held.
    kept = {key: arguments.get(key) for key in _KEPT_ARGUMENTS}
    if kept["command"]:
        output += "".join(
            text_at(part, "functionResponse", "response", "error") for part in results
        )
    elif tool not in _TALKING_TOOLS:
        output = output[-2000:]
    return Call(tool, text_at(call, "id"), kept, text_at(call, "status"), output)
