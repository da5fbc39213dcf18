"""The tasks of Cline's older editor extension: the list of messages as they went to the model."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from pipeline.base import times
from pipeline.base.errors import UserError
from pipeline.hosts import cline
from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import (
    Record,
    blocks_at,
    prose_at,
    record_at,
    records_at,
    text_at,
)
from pipeline.hosts.reading.opening import text_lines
from pipeline.hosts.reading.tools import with_full_path
from pipeline.hosts.reading.wrappers import inside, without_spans
from pipeline.model.session import Session

_START = re.compile(rb'(?s)\s*\[\s*\{\s*"(?:role|content|ts)".{0,200}?"<task>')
_FOLDER = re.compile(r"(?m)^# Current Working Directory \((.+)\) Files$")
_RESULT_OF = re.compile(r"(?s)\A\[\w+(?: for .*?)?\] Result:\s*")
_TYPED = re.compile(  # not just anywhere: a file that was read may hold such a tag
    r"""(?msx) (?: \A | ^(?:The[ ]user|You[ ]seem|New[ ]instructions|New[ ]message)[^\n]*\n )
    <(task|feedback|answer|user_message)>\n(?P<text>.*?)\n</\1>"""
)
_MENTION = re.compile(r"'([^'\n]+)' \(see below for (?:file|folder) content\)")
_EXIT_CODE = re.compile(r"Command [^\n]{0,40}?exit code (-?\d{1,9}).*(?:\nOutput:)?")
_ERROR = "The tool execution failed with the following error:"
_DENIED = "The user denied this operation"
_SPEAKING = {  # the tools through which it speaks to the person, each with its argument
    "attempt_completion": "result",
    "ask_followup_question": "question",
    "plan_mode_respond": "response",
    "plan_mode_response": "response",
}
_EDITING = ("write_to_file", "replace_in_file")
_CALL_IN_TEXT = re.compile(r"(?ms)^<([a-z]+(?:_[a-z]+)+)>\s*(<[a-z_]+>.*?)(?:</\1>|\Z)")
_ARGUMENT = re.compile(r"(?s)<([a-z_]+)>(.*?)(?:</\1>|\Z)")


def recognises(head: bytes) -> bool:
    return bool(_START.match(head))


def read(path: Path) -> Iterator[Session]:
    try:
        messages = records_at(json.loads("\n".join(text_lines(path))))
    except (ValueError, RecursionError):
        raise UserError(
            "this Cline task is cut short or damaged. If Cline is saving it, run again"
        ) from None
    dialogue = Dialogue()
    named = _FOLDER.search(prose_at(messages[0], "content"))
    dialogue.folder = named[1] if named else ""
    calls: list[str] = []
    for message in messages:
        dialogue.time = message.get("ts")
        if message.get("role") == "assistant":
            calls = _take_reply(dialogue, blocks_at(message, "content"))
        else:
            _take_prompt(dialogue, blocks_at(message, "content"), calls)
    # Its folder is named after the moment at which it began.
    name = path.absolute().parent.name if path.name == cline.TASK_FILE else path.stem
    session = dialogue.session(cline.NAME, name)
    began = times.normalise(int(name)) if re.fullmatch("[0-9]{13}", name) else ""
    yield session._replace(folder=dialogue.folder, started=session.started or began)


def _take_prompt(dialogue: Dialogue, blocks: list[Record], calls: list[str]) -> None:
    """The results of the last reply's calls, in their order, and whatever the person added."""
    texts = [text_at(block, "text") or prose_at(block, "content") for block in blocks]
    results = [
        text[heading.end() :] or following  # older versions give the heading a block of its own
        for text, following in pairwise([*texts, ""])
        if (heading := _RESULT_OF.match(text))
    ]
    for call_id, result in zip(calls, results, strict=False):
        code, refused = _EXIT_CODE.match(result), result.startswith(_DENIED)
        if code:
            dialogue.result(call_id, result[code.end() :], exit_code=int(code[1]))
        elif refused or result.startswith(_ERROR):  # else it does not say how it went
            dialogue.result(call_id, inside(result, "error"), failed=True, refused=refused)
    for call_id in calls:
        dialogue.leave(call_id)
    for text in texts:
        if typed := _TYPED.search(_RESULT_OF.sub("", text)):
            dialogue.ask(_MENTION.sub(r"@\1", typed["text"]))


def _take_reply(dialogue: Dialogue, blocks: list[Record]) -> list[str]:
    """Returns the ids that it gave to the calls."""
    calls: list[str] = []
    for block in blocks:
        text = without_spans(text_at(block, "text"), "thinking", "task_progress")
        written = list(_CALL_IN_TEXT.finditer(text))
        prose = text[: written[0].start()].strip() if written else text
        dialogue.say("" if prose.startswith("[Response interrupted") else prose)
        made = [(call[1], dict(_ARGUMENT.findall(call[2]))) for call in written]
        if block.get("type") == "tool_use":
            made.append((text_at(block, "name"), record_at(block, "input")))
        for tool, arguments in made:
            calls.append(str(len(calls)))
            _take_call(dialogue, tool, arguments, calls[-1])
    return calls


def _take_call(dialogue: Dialogue, tool: str, arguments: Record, call_id: str) -> None:
    if tool == "execute_command":
        dialogue.call("shell", {"command": text_at(arguments, "command")}, call_id)
    elif tool in _EDITING:
        path = text_at(arguments, "path") or text_at(arguments, "absolutePath")
        dialogue.call("edit", with_full_path({"path": path.strip()}, dialogue.folder), call_id)
    else:
        dialogue.call()
        dialogue.say(text_at(arguments, _SPEAKING.get(tool, "")).strip())
