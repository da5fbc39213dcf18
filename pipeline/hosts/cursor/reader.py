"""Cursor's agent transcripts, as JSON lines or as text. They hold no id, folder or tool result."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from itertools import pairwise
from pathlib import Path

from pipeline.hosts.cursor import NAME, database
from pipeline.hosts.cursor.folders import folder_named
from pipeline.hosts.cursor.prompts import take_prompt
from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import Record, blocks_at, prose_at, text_at
from pipeline.hosts.reading.opening import head_of, text_lines
from pipeline.hosts.reading.records import Records, first_record
from pipeline.hosts.reading.wrappers import inside, is_all_spans, without_spans
from pipeline.model.session import Session

_TEXT_OPENING = re.compile(rb"\s*user:\r?\n")
_TOOL_LINE = re.compile(r"\[(?:Tool call|Tool result|Thinking)\]")
_ARGUMENT = re.compile(r"  (\w+): ?(.*)")
_LONG_ARGUMENTS = ("contents", "content", "old_string", "new_string", "patch", "input", "plan")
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
_SENT_ALONE = (  # without a query
    *("available_subagent_types", "available_subagent_models", "dynamic_tools", "agent_skills"),
    *("dynamic_tool_catalog", "manually_attached_skills", "mcp_instructions", "cursor_commands"),
    *("agent_transcripts", "additional_data", "code_selection", "subagent_notification"),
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
        query = _query_in(text)
        is_hosts = "<user_query>" not in text and is_all_spans(query, *_SENT_ALONE)
        take_prompt(dialogue, query, is_hosts=is_hosts)
    else:
        for block in blocks:
            if block.get("type") == "tool_use":
                dialogue.call(text_at(block, "name"), block.get("input"))
            elif block.get("type") == "text":
                dialogue.say(_without_reasoning(text_at(block, "text")))
            dialogue.discard(text_at(block, "lines"))


def _query_in(text: str) -> str:
    if query := inside(text, "user_query"):
        return query.removeprefix("\n").removesuffix("\n")
    return without_spans(text, *_ADDED_BY_HOST)


def _without_reasoning(text: str) -> str:
    before, _, last_line = text.rstrip().rpartition("\n")
    return before.rstrip("\n") if last_line == _HIDDEN_REASONING else text


def _time_in(text: str) -> str:
    """The time in `Monday, Aug 24, 2026, 3:01 PM (UTC-5)`, whatever this machine's language."""
    with suppress(ValueError):
        if clock := _CLOCK.search(inside(text, "timestamp")):
            offset = timedelta(hours=int(clock["hours"] or 0), minutes=int(clock["minutes"] or 0))
            date = int(clock["year"]), _MONTHS.index(clock["month"]) + 1, int(clock["day"])
            hour = int(clock["hour"]) % 12 + (12 if clock["half"] == "P" else 0)
            zone = timezone(-offset if clock["sign"] == "-" else offset)
            return datetime(*date, hour, int(clock["minute"]), tzinfo=zone).isoformat()
    return ""


def _text_records(path: Path) -> Iterator[Record]:
    """The text form as records of the JSON form."""
    for role, lines in _turns(text_lines(path)):
        starts = [n for n, line in enumerate(lines) if _TOOL_LINE.match(line)]
        edges = [0, *(starts if role == "assistant" else ()), len(lines)]
        for start, end in pairwise(edges):
            for block in _blocks(lines[start:end], role, is_last=end == len(lines)):
                yield {"role": role, "message": {"content": block}}


def _turns(lines: list[str]) -> list[tuple[str, list[str]]]:
    """Each speaker, with the lines up to the next. A query or a file may hold a speaker's name."""
    turns: list[tuple[str, list[str]]] = []
    is_in_query = is_in_file = False
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        is_files_own = is_in_file and (bool(before) or after.startswith((" ", "-")))
        if line in ("user:", "assistant:") and not (is_in_query or is_files_own):
            turns.append((line[:-1], []))
            is_in_file = False
        elif turns:
            role, said = turns[-1]
            said.append(line)
            if role == "user":
                is_in_query = line == "<user_query>" or (is_in_query and line != "</user_query>")
            elif _TOOL_LINE.match(line):
                is_in_file = False
            elif named := _ARGUMENT.fullmatch(line):
                is_in_file = is_in_file or named[1] in _LONG_ARGUMENTS
    return turns


def _blocks(lines: list[str], role: str, *, is_last: bool) -> Iterator[Record]:
    """Prose, or a tool's line with all that belongs to it.

    Arguments and output may be whole files, blank lines and all, so they last until the next such
    line or speaker. Thinking ends at a blank line.
    """
    marker = lines[0] if lines and role == "assistant" and _TOOL_LINE.match(lines[0]) else ""
    blank = lines.index("") if "" in lines else len(lines)
    text = "\n".join(lines[blank:] if marker else lines).strip("\n")
    if marker.startswith("[Tool call]"):
        tool = marker.removeprefix("[Tool call]").strip()
        arguments = _arguments(lines[1:blank])
        may_go_on = not is_last or not arguments.keys().isdisjoint(_LONG_ARGUMENTS)
        arguments = _arguments(lines[1:]) if may_go_on else arguments
        rest, text = (text, "") if may_go_on else ("", text)
        yield {"type": "tool_use", "name": tool, "input": arguments, "lines": rest}
    elif marker.startswith("[Tool result]") and blank > 1:
        yield {"type": "tool_result", "lines": text}
        text = ""
    if text:
        yield {"type": "text", "text": text}


def _arguments(lines: list[str]) -> Record:
    """A value goes on over the lines that name no argument. A file may name one again."""
    values: dict[str, list[str]] = {}
    value: list[str] = []
    for line in lines:
        if (named := _ARGUMENT.fullmatch(line)) and named[1] not in values:
            values[named[1]] = value = [named[2]]
        else:
            value.append(line)
    return {name: "\n".join(value).strip() for name, value in values.items()}
