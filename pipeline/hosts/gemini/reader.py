"""Gemini's chats: a log of messages and edits, or in older versions one document."""

import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from pipeline.base.errors import UserError
from pipeline.base.text import read_users_text
from pipeline.hosts import gemini
from pipeline.hosts.gemini.messages import Call, Log, Message
from pipeline.hosts.gemini.shell import take_report
from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import record_at, records_at, text_at, words_of
from pipeline.hosts.reading.records import Records, first_record
from pipeline.hosts.reading.tools import as_arguments
from pipeline.hosts.reading.wrappers import inside
from pipeline.model.session import Session

_NUDGE = "System: Please continue."
_NOTICE = re.compile(
    r"""(?x)\s*(?:
    System:[ ](?:Potential[ ]loop[ ]detected|You[ ]previously[ ]|You[ ]successfully[ ]executed)
    | Here[ ]is[ ](?:a[ ]summary[ ]of[ ]changes[ ]in[ ])?the[ ]user's[ ]editor[ ]context[ ,]
    | Background[ ]execution[ ]update:\n | User[ ]has[ ]manually[ ]exited[ ]Plan[ ]Mode\.
    | This[ ]is[ ]the[ ]Gemini[ ]CLI\.[ ]We[ ]are[ ]setting[ ]up | <loaded_context>
    | -[ ]\*\*Workspace[ ]Directories:\*\* )"""
)
_SHELL = re.compile(r"(?s)I ran the following shell command:\n```sh\n(.*?)\n```\n\nThis produced")
_HINT_OPENINGS = (
    "User steering update:\n<user_input>",
    "User hints:\n<user_input>",
    "<user_input>",
)
_REFUSED = re.compile(r"User (?:did not allow|denied)")
_MAY_BE_DONE = ("success", "")
_PLAN_REFUSAL = "Plan rejected. User feedback: "


def recognises(head: bytes) -> bool:
    record = first_record(head)
    is_reply = record.get("type") == "gemini" and "content" in record
    return is_reply or {"sessionId", "projectHash"} <= record.keys()


def read(path: Path) -> Iterator[Session]:
    log, dialogue = Log(), Dialogue()
    records = Records(path)
    for record in records:
        log.take(record)
        if not log.understands(record):
            dialogue.cannot_read(record)
    if log.header.get("kind") == "subagent":
        return
    for message in log.messages():
        _take_message(dialogue, message)
    session = dialogue.session(gemini.NAME, text_at(log.header, "sessionId") or path.stem)
    folder = _folder_of(path, text_at(log.header, "projectHash")) or log.folder
    yield session._replace(title=text_at(log.header, "summary"), folder=folder)
    records.check_complete()


def _take_message(dialogue: Dialogue, message: Message) -> None:
    dialogue.time = message.time
    if message.kind == "user" and message.text != _NUDGE:
        _take_prompt(dialogue, message.text)
    elif message.kind == "gemini":
        dialogue.say(message.text)
    elif message.kind == "summary":
        dialogue.compact(message.text)
    elif message.kind == "error" or message.text == "Request cancelled.":
        dialogue.interrupt()
    for call in message.calls:
        _take_call(dialogue, call)


def _take_prompt(dialogue: Dialogue, text: str) -> None:
    if _NOTICE.match(text):
        dialogue.host_turn(text)
        return
    words = text
    if shell := _SHELL.match(text):
        words = "!" + re.sub(r"\\([\\`])", r"\1", shell[1])
    elif text.startswith(_HINT_OPENINGS) and "</user_input>\nInternal" in text.replace(
        "\n\n", "\n"
    ):
        words = inside(text, "user_input").strip()  # typed while the assistant worked
    if dialogue.ask(words) and words != text:
        dialogue.discard(text)


def _take_call(dialogue: Dialogue, call: Call) -> None:
    dialogue.call(call.tool, call.arguments, call.id)
    if call.arguments["command"]:
        _take_command_result(dialogue, call)
    else:
        dialogue.result(call.id, call.output, failed=call.status not in _MAY_BE_DONE)
    if call.tool == "ask_user":
        answers = record_at(as_arguments(call.output), "answers")
        dialogue.choose(
            (text_at(question, "question"), words_of(answers.get(str(number))))
            for number, question in enumerate(records_at(call.arguments, "questions"))
        )
    elif call.tool == "exit_plan_mode" and call.output.startswith(_PLAN_REFUSAL):
        feedback = call.output.removeprefix(_PLAN_REFUSAL)
        dialogue.ask(feedback.partition("\n\nThe plan is stored at")[0])


def _take_command_result(dialogue: Dialogue, call: Call) -> None:
    failed = call.status not in _MAY_BE_DONE
    refused = call.status == "cancelled" and bool(_REFUSED.search(call.output))
    take_report(dialogue, call.id, call.output, failed=failed, refused=refused)


def _folder_of(path: Path, project_hash: str) -> str:
    """The folder that a chat ran in, which its header names by a hash only."""
    project = path.absolute().parent.parent
    if path.absolute().parent.name == "chats" and (root := _text_in(project / ".project_root")):
        return root
    for home in (project.parent.parent, gemini.home()):
        for folder in record_at(as_arguments(_text_in(home / "projects.json")), "projects"):
            if sha256(folder.encode(errors="replace")).hexdigest() == project_hash:
                return folder
    return ""


def _text_in(path: Path) -> str:
    with suppress(OSError, UserError):
        return read_users_text(path).strip()
    return ""
