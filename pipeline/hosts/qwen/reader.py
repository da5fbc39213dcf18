"""Qwen Code's chats: Claude Code's envelope around Gemini's parts."""

import re
from collections.abc import Iterator
from pathlib import Path

from pipeline.hosts import qwen
from pipeline.hosts.gemini.shell import take_report
from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import Record, record_at, records_at, text_at, value_at
from pipeline.hosts.reading.opening import stem_of
from pipeline.hosts.reading.records import Records, first_record
from pipeline.hosts.reading.wrappers import inside, without_spans
from pipeline.model.session import Session

_TYPED = ("", "mid_turn_user_message")  # the others are notifications, schedules and goals
_ATTACHED_FILES = "\n--- Content from referenced files ---"
_AFTER_A_SUMMARY = "\n\nResume the prior task using the summary above."
_REFUSAL = re.compile(r"\[Operation Cancelled\] Reason: User did not|Qwen Code requires permission")


def recognises(head: bytes) -> bool:
    record = first_record(head)
    has_own_content = "parts" in record_at(record, "message") or "systemPayload" in record
    return has_own_content and {"uuid", "sessionId"} <= record.keys()


def read(path: Path) -> Iterator[Session]:
    chat, records = _Chat(), Records(path)
    for record in records:
        if record.get("isSidechain") is not True:
            chat.take(record)
    session = chat.dialogue.session(qwen.NAME, chat.id or stem_of(path))
    yield session._replace(title=chat.title, folder=chat.folder)
    records.check_complete()


class _Chat:
    """A chat that is being read, record by record."""

    def __init__(self) -> None:
        self.dialogue = Dialogue()
        self.id = self.title = self.folder = ""
        self._command = ""  # the slash command of which the next prompt is the expansion

    def take(self, record: Record) -> None:
        dialogue, kind = self.dialogue, record.get("type")
        dialogue.time = record.get("timestamp")
        dialogue.branch = text_at(record, "gitBranch") or dialogue.branch
        dialogue.folder = text_at(record, "cwd") or dialogue.folder
        self.id = self.id or text_at(record, "sessionId")
        self.folder = self.folder or dialogue.folder
        parts = records_at(record, "message", "parts")
        if kind == "system":
            self._take_event(text_at(record, "subtype"), record_at(record, "systemPayload"))
        elif kind == "user" and parts:
            self._take_prompt(record)
        elif kind == "assistant" and parts:
            self._take_reply(parts)
        elif kind == "tool_result":
            for part in parts:
                self._take_result(record_at(part, "functionResponse"), record)
        else:
            dialogue.cannot_read(record)

    def _take_event(self, kind: str, event: Record) -> None:
        if kind == "custom_title":
            self.title = text_at(event, "customTitle")
        elif kind == "slash_command" and event.get("sentToModel") is True:
            self._command = text_at(event, "rawCommand")
        elif kind == "chat_compression":
            first = next(iter(records_at(event, "compressedHistory")), {})
            text = _text_of(records_at(first, "parts"))
            # A compression that only drops tools' output has no summary.
            summary = inside(text, "state_snapshot") or text.rpartition(_AFTER_A_SUMMARY)[0]
            self.dialogue.compact(summary.strip())

    def _take_prompt(self, record: Record) -> None:
        if text_at(record, "subtype") not in _TYPED:
            return
        sent = _text_of(records_at(record, "message", "parts"))
        text = self._command or text_at(record, "systemPayload", "displayText") or sent
        text = without_spans(text, "qwen:user-prompt-submit-context", "system-reminder")
        self.dialogue.ask(text.partition(_ATTACHED_FILES)[0], text_at(record, "uuid"))
        self._command = ""

    def _take_reply(self, parts: list[Record]) -> None:
        self.dialogue.say(_text_of(parts))
        for call in filter(None, (record_at(part, "functionCall") for part in parts)):
            self.dialogue.call(text_at(call, "name"), call.get("args"), text_at(call, "id"))
            if value_at(call, "args", "is_background") is True:
                self.dialogue.leave(text_at(call, "id"))

    def _take_result(self, result: Record, record: Record) -> None:
        call_id, outcome = text_at(result, "id"), record_at(record, "toolCallResult")
        error = text_at(result, "response", "error")
        output = error or text_at(result, "response", "output")
        failed = bool(error) or outcome.get("status") in ("error", "cancelled")
        if result.get("name") == "run_shell_command":
            refused = bool(_REFUSAL.match(error))
            take_report(self.dialogue, call_id, output, failed=failed, refused=refused)
        else:
            self.dialogue.result(call_id, output, failed=failed)
        answers = records_at(outcome, "resultDisplay", "answers")
        chosen = ((text_at(each, "question"), text_at(each, "answer")) for each in answers)
        self.dialogue.choose(chosen, call_id)


def _text_of(parts: list[Record]) -> str:
    return "".join(text_at(part, "text") for part in parts if not part.get("thought"))
