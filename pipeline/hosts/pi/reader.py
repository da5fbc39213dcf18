"""pi's chats. Their entries form a tree, which is read as written, abandoned branches and all."""

import re
from collections.abc import Iterator
from pathlib import Path

from pipeline.base import times
from pipeline.hosts import pi
from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import Record, blocks_at, prose_at, record_at, text_at
from pipeline.hosts.reading.opening import stem_of
from pipeline.hosts.reading.records import Records, first_record
from pipeline.hosts.reading.tools import with_full_path
from pipeline.model.session import Session

_BY_THE_HOST = ("system", "custom", "hookMessage", "branchSummary", "compactionSummary")
_SKILL = re.compile(r'(?s)<skill name="([^"]+)" location="[^"]+">\n.*?\n</skill>(?:\n\n(.+))?')
_STATUS = re.compile(r"(?m)^Command (?:exited with code (-?\d{1,9})|aborted|timed out after .*)$")


def recognises(head: bytes) -> bool:
    record = first_record(head)
    if record.get("type") == "session":
        return {"id", "cwd"} <= record.keys()
    is_entry = record.get("type") == "message" and "parentId" in record
    return is_entry and "role" in record_at(record, "message")


def read(path: Path) -> Iterator[Session]:
    dialogue, records = Dialogue(), Records(path)
    chat_id = title = ""
    for record in records:
        dialogue.time, kind = record.get("timestamp"), record.get("type")
        if kind == "session" and not chat_id:
            chat_id, dialogue.folder = text_at(record, "id"), text_at(record, "cwd")
        elif kind == "session_info":
            title = text_at(record, "name")
        elif kind == "compaction":
            dialogue.compact(text_at(record, "summary"))
        elif kind == "message":
            _take_message(dialogue, record_at(record, "message"), text_at(record, "id"))
    session = dialogue.session(pi.NAME, chat_id or stem_of(path).rpartition("_")[2])
    yield session._replace(title=title, folder=dialogue.folder)
    records.check_complete()


def _take_message(dialogue: Dialogue, message: Record, entry_id: str) -> None:
    role = message.get("role")
    # An entry's id has 32 bits, too few to tell it from those of all other chats.
    exchange_id = entry_id and f"{entry_id}@{times.normalise(dialogue.time)}"
    if role == "bashExecution":
        if not message.get("excludeFromContext"):  # after `!!`, no model is to see it
            dialogue.ask(f"!{text_at(message, 'command')}", exchange_id)
    elif role == "user" and "content" in message:
        dialogue.ask(_typed(prose_at(message, "content")), exchange_id)
    elif role == "assistant" and "content" in message:
        _take_reply(dialogue, message)
    elif role == "toolResult":
        _take_result(dialogue, message)
    elif role not in _BY_THE_HOST:
        dialogue.cannot_read(message)


def _typed(text: str) -> str:
    """Without the files and the skill that pi put in front of it."""
    if text.startswith('<file name="'):
        text = text.rpartition("</file>\n")[2]
    if skill := _SKILL.fullmatch(text):
        return f"/skill:{skill[1]} {skill[2] or ''}".rstrip()
    return text


def _take_reply(dialogue: Dialogue, message: Record) -> None:
    for block in blocks_at(message, "content"):
        if block.get("type") == "toolCall":
            arguments = with_full_path(block.get("arguments"), dialogue.folder)
            dialogue.call(text_at(block, "name"), arguments, text_at(block, "id"))
        elif block.get("type") == "text":
            dialogue.say(text_at(block, "text"))
    if message.get("stopReason") in ("aborted", "error"):
        dialogue.interrupt()


def _take_result(dialogue: Dialogue, message: Record) -> None:
    """The first block is the tool's, and any others are what extensions added."""
    output, failed = prose_at(blocks_at(message, "content")[:1]), message.get("isError") is True
    codes = _STATUS.findall(output) if failed else []
    dialogue.result(
        text_at(message, "toolCallId"),
        _STATUS.sub("", output) if codes else output,
        failed=failed,
        exit_code=int(codes[-1] or 0) if codes else 0,
    )
