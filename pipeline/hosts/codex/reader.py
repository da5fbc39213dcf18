"""Codex's rollouts. They hold a chat twice: as the person saw it, and as the model did."""

import re
from collections.abc import Iterator
from pathlib import Path

from pipeline.base.git import normalise_remote
from pipeline.hosts.codex import NAME
from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import (
    Record,
    blocks_at,
    prose_at,
    record_at,
    records_at,
    text_at,
    value_at,
    words_of,
)
from pipeline.hosts.reading.opening import stem_of
from pipeline.hosts.reading.records import Records, first_record
from pipeline.hosts.reading.tools import as_arguments
from pipeline.model.session import Session

_LINE_TYPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_UNUSED = re.compile(
    rb'\{"timestamp":"[^"]*",(?:"ordinal":\d+,)?"type":"(?:world_state|turn_context|token_usage'
    rb'|\w+","payload":\{"type":"(?:reasoning|agent_reasoning|token_count|exec_command_end'
    rb'|(\w+_call_output|item_completed",(?:"\w+":"[^"]*",)*"item":\{"type":"CommandExecution)))'
)
_INJECTED = re.compile(r"# AGENTS\.md instructions|<([a-z_]+)[ >](?s:.*)</\1>\s*\Z")
_IDE_CONTEXT = ("# Context from my IDE setup", "# Files mentioned by the user")
_SUMMARY_OPENING = re.compile(r"Another language model started to solve this problem.*\n")
_QUESTION_TOOL = "request_user_input"


def recognises(head: bytes) -> bool:
    record = first_record(head)
    is_line = record.get("type") in _LINE_TYPES and "payload" in record
    return is_line or _is_early_header(record) or "record_type" in record


def _is_early_header(record: Record) -> bool:
    return "type" not in record and {"id", "timestamp", "instructions"} <= record.keys()


def read(path: Path) -> Iterator[Session]:
    rollout = _Rollout()
    records = Records(path, skim=rollout.is_noise)
    for record in records:
        rollout.take(record)
        if rollout.is_subagent():
            return
    yield rollout.session(path)
    records.check_complete()


class _Rollout:
    def __init__(self) -> None:
        self._shown = Dialogue()
        self._sent = Dialogue()  # has injected turns in it, but is all that early versions kept
        self._header: Record = {}
        self._folder = self._title = self._summary = ""
        self._questions: dict[str, list[Record]] = {}

    def is_subagent(self) -> bool:
        return bool(
            self._header.get("parent_thread_id") or value_at(self._header, "source", "subagent")
        )

    def is_noise(self, line: bytes) -> bool:
        unused = _UNUSED.match(line)
        return unused is not None and not (unused[1] and (self._questions or self._shown.awaited))

    def session(self, path: Path) -> Session:
        dialogue = self._sent if self._shown.is_empty() else self._shown
        named = stem_of(path)[-36:]
        return dialogue.session(NAME, text_at(self._header, "id") or named)._replace(
            title=self._title,
            folder=text_at(self._header, "cwd") or self._folder,
            remote=normalise_remote(text_at(self._header, "git", "repository_url")),
        )

    def take(self, record: Record) -> None:
        kind, payload = text_at(record, "type"), record_at(record, "payload")
        if (kind == "session_meta" or _is_early_header(record)) and not self._header:
            self._header = payload or record  # a later one is that of a fork's parent
        for dialogue in (self._shown, self._sent):
            dialogue.time = record.get("timestamp") or self._header.get("timestamp")
            dialogue.branch = text_at(self._header, "git", "branch")
        if kind == "event_msg":
            self._take_event(payload)
        elif kind == "compacted":
            self._shown.compact(self._summary or _summary_in(text_at(payload, "message")))
            self._summary = ""
        elif value_at(record, "metadata", "compaction_output"):
            self._summary = prose_at(payload, "content")
        elif kind == "response_item" or not payload:
            self._take_sent(payload or record)

    def _take_event(self, event: Record) -> None:
        item = record_at(event, "item") if event.get("type") == "item_completed" else event
        kind = text_at(item, "type")
        text = text_at(item, "message") or prose_at(item, "content") or text_at(item, "text")
        if kind in ("user_message", "UserMessage"):
            if item.get("kind") in (None, "plain"):
                self._shown.ask(_request_in(text), text_at(item, "id"))
        elif kind in ("agent_message", "AgentMessage", "Plan"):
            self._shown.say(text)
        elif kind == "FileChange" and item.get("status") == "completed":
            for changed in record_at(item, "changes"):
                self._shown.edit(changed)
        elif kind in ("turn_aborted", "error"):
            self._shown.interrupt()
        elif kind == "thread_name_updated":
            self._title = text_at(item, "thread_name")
        elif "message" in kind.lower():
            self._sent.cannot_read(item)

    def _take_sent(self, item: Record) -> None:
        kind, call_id = text_at(item, "type"), text_at(item, "call_id")
        if kind == "message":
            self._take_message(item)
        elif kind.endswith("_call"):
            tool = text_at(item, "name")
            arguments = as_arguments(
                item.get("arguments") or item.get("input") or item.get("action")
            )
            for dialogue in (self._shown, self._sent):
                dialogue.call(tool, arguments, call_id)
            if tool == _QUESTION_TOOL:
                self._questions[call_id] = records_at(arguments, "questions")
        elif kind.endswith("_call_output"):
            output = prose_at(item, "output")
            answers = _answers(self._questions.pop(call_id, []), output)
            for dialogue in (self._shown, self._sent):
                dialogue.result(call_id, output)
                dialogue.choose(answers, call_id)

    def _take_message(self, item: Record) -> None:
        texts = [text_at(block, "text") for block in blocks_at(item, "content")]
        if not any(texts):
            self._sent.cannot_read(item)
        elif item.get("role") == "assistant":
            self._sent.say("".join(texts))
        elif item.get("role") == "user":
            if named := re.search(r"<cwd>([^<]+)</cwd>|Current working directory: (.+)", texts[0]):
                self._folder = self._folder or named[1] or named[2]
            typed = [text for text in texts if text and not _INJECTED.match(text)]
            self._sent.ask(_request_in("\n\n".join(typed)))


def _request_in(prompt: str) -> str:
    """An editor puts its open files and selection before what the person typed."""
    _, heading, request = prompt.partition("## My request for Codex:")
    return request.strip("\n") if heading and prompt.lstrip().startswith(_IDE_CONTEXT) else prompt


def _summary_in(message: str) -> str:
    opening = _SUMMARY_OPENING.match(message)
    return message[opening.end() :] if opening else message


def _answers(questions: list[Record], output: str) -> list[tuple[str, str]]:
    given = record_at(as_arguments(output), "answers") if questions else {}
    return [
        (text_at(question, "question"), words_of(given.get(text_at(question, "id"))))
        for question in questions
    ]
