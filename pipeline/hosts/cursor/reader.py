"""Cursor's agent transcripts, as JSON lines or as text. They hold no id, folder or tool result."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path

from pipeline.hosts.cursor import NAME, database
from pipeline.hosts.cursor.slugs import folder_named
from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import Record, blocks_at, prose_at, text_at
from pipeline.hosts.reading.opening import head_of, text_lines
from pipeline.hosts.reading.records import Records, first_record
from pipeline.hosts.reading.wrappers import inside, without_spans
from pipeline.model.session import Session

_TEXT_OPENING = re.compile(rb"\s*user:\r?\n")
_TOOL_LINE = re.compile(r"\[(?:Tool call|Tool result|Thinking)\]")
_HIDDEN_REASONING = "[REDACTED]"  # Cursor's own mark, which must not pass for a scrubbed secret
_CLOCK = re.compile(
    r"(?P<month>\w{3})\w* (?P<day>\d\d?), (?P<year>\d{4}), (?P<hour>\d\d?):(?P<minute>\d\d)"
    r"\s(?P<half>[AP])M \(UTC(?:(?P<sign>[+-])(?P<hours>\d\d?)(?::(?P<minutes>\d\d))?)?\)"
)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_ADDED_BY_HOST = (
    *("timestamp", "attached_files", "user_info", "system_reminder", "system_notification"),
    *("rules", "git_status", "open_and_recently_viewed_files", "hooks_context", "image_files"),
)


def recognises(head: bytes) -> bool:
    record = first_record(head)
    is_turn = record.get("role") in ("user", "assistant") and isinstance(
        record.get("message"), dict
    )
    return is_turn or _is_text(head) or database.recognises(head)


def _is_text(head: bytes) -> bool:
    return _TEXT_OPENING.match(head) is not None


def read(path: Path) -> Iterator[Session]:
    head = head_of(path)
    if database.recognises(head):
        yield from database.read(path)
        return
    folders = path.absolute().parents
    if folders[0].name == "subagents":
        return
    dialogue, records = Dialogue(), Records(path)
    for record in _text_records(path) if _is_text(head) else records:
        _take(dialogue, record)
    projects = [folder.parent for folder in folders if folder.name == "agent-transcripts"]
    folder = folder_named(projects[0]) if projects else ""
    yield dialogue.session(NAME, path.stem)._replace(folder=folder)
    records.check_complete()


def _take(dialogue: Dialogue, record: Record) -> None:
    role, blocks = record.get("role"), blocks_at(record, "message", "content")
    if record.get("type") == "turn_ended":
        if record.get("status") in ("aborted", "error"):
            dialogue.interrupt()
    elif role not in ("user", "assistant") or not blocks:
        dialogue.cannot_read(record)
    elif role == "user":
        text = prose_at(blocks)
        dialogue.time = _time_in(text.partition("<user_query>")[0])
        dialogue.ask(_query_in(text))
    else:
        for block in blocks:
            if block.get("type") == "tool_use":
                dialogue.call(text_at(block, "name"), block.get("input"))
            elif block.get("type") == "text":
                dialogue.say(_without_reasoning(text_at(block, "text")))


def _query_in(text: str) -> str:
    if query := inside(text, "user_query"):
        return query.removeprefix("\n").removesuffix("\n")
    return without_spans(text, *_ADDED_BY_HOST)


def _without_reasoning(text: str) -> str:
    before, _, last_line = text.rstrip().rpartition("\n")
    return before.rstrip("\n") if last_line == _HIDDEN_REASONING else text


def _time_in(text: str) -> str:
    """From `Monday, Aug 24, 2026, 3:01 PM (UTC-5)`, whatever this machine's language."""
    with suppress(ValueError):
        if clock := _CLOCK.search(inside(text, "timestamp")):
            offset = timedelta(hours=int(clock["hours"] or 0), minutes=int(clock["minutes"] or 0))
            date = int(clock["year"]), _MONTHS.index(clock["month"]) + 1, int(clock["day"])
            hour = int(clock["hour"]) % 12 + (12 if clock["half"] == "P" else 0)
            zone = timezone(-offset if clock["sign"] == "-" else offset)
            return datetime(*date, hour, int(clock["minute"]), tzinfo=zone).isoformat()
    return ""


def _text_records(path: Path) -> Iterator[Record]:
    """The text form as records of the JSON form. A tool's lines go on to the next blank one."""
    role, prose, is_in_tool, is_in_query = "", list[str](), False, False
    for line in (*text_lines(path), None):
        is_marker = line is None or (line in ("user:", "assistant:") and not is_in_query)
        is_tool = role == "assistant" and bool(_TOOL_LINE.match(line or ""))
        if is_marker or is_tool:
            if text := "\n".join(prose).strip("\n"):
                yield {"role": role, "message": {"content": text}}
            role, prose, is_in_tool = (line or "")[:-1] if is_marker else role, [], is_tool
            if line and line.startswith("[Tool call]"):
                yield {"role": role, "message": {"content": {"type": "tool_use"}}}
        elif is_in_tool:
            is_in_tool = bool(line)
        elif line is not None:
            is_in_query = line == "<user_query>" or (is_in_query and line != "</user_query>")
            prose.append(line)
