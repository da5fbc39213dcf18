"""What Cline's messages and tool calls mean."""

import re

from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import (
    Record,
    blocks_at,
    list_at,
    prose_at,
    record_at,
    text_at,
)
from pipeline.hosts.reading.tools import as_arguments, shell_command, with_full_path
from pipeline.hosts.reading.wrappers import without_spans

_TYPED = re.compile(r"(?s)\s*<user_input\b[^>]*>(.*)</user_input>\s*")
_SLASH_COMMAND = re.compile(r'(?s)\s*<user_command slash="([^"]+)">(.*)</user_command>\s*')
_BY_THE_HOST = ("[SYSTEM] ", "System-delivered teammate async run updates:\n")
_EXIT_CODE = re.compile(r"Command exited with code (-?\d{1,9})")
_LABEL = re.compile(r"(?m)^\[(?:stderr|Command (?:exited|terminated) .*)\]$")
_REFUSAL = re.compile(r"rejected by the user and not executed|requires approval")


class Conversation:
    """A chat that is being read, message by message."""

    def __init__(self) -> None:
        self.dialogue = Dialogue()
        self._commands: dict[str, list[str]] = {}  # the ids that we gave to each call's commands
        self._questions: dict[str, str] = {}

    def take(self, message: Record) -> None:
        self.dialogue.time, role = message.get("ts"), message.get("role")
        about, blocks = record_at(message, "metadata"), blocks_at(message, "content")
        if about.get("displayRole") == "error":
            self.dialogue.interrupt()
        elif about.get("kind") == "compaction_summary":
            self.dialogue.compact(text_at(about, "summary"))
        elif role == "assistant" and blocks:
            for block in blocks:
                if block.get("type") == "text":
                    self.dialogue.say(text_at(block, "text"))
                elif block.get("type") == "tool_use":
                    self._take_call(
                        text_at(block, "name"), block.get("input"), text_at(block, "id")
                    )
        elif role == "user" and blocks:
            for result in (block for block in blocks if block.get("type") == "tool_result"):
                self._take_result(text_at(result, "tool_use_id"), result)
            typed = (_typed(text_at(block, "text"), about) for block in blocks)
            self.dialogue.ask("\n\n".join(filter(None, typed)), text_at(message, "id"))
        else:
            self.dialogue.cannot_read(message)

    def _take_call(self, tool: str, arguments: object, call_id: str) -> None:
        if tool == "run_commands":
            self.dialogue.call()
            self._commands[call_id] = []
            for number, command in enumerate(_commands_in(arguments)):
                self._commands[call_id].append(own_id := f"{call_id} {number}")
                self.dialogue.call("shell", {"command": command}, own_id)
            return
        arguments = with_full_path(arguments, self.dialogue.folder)
        self.dialogue.call("edit" if tool == "editor" else tool, arguments, call_id)
        if tool == "submit_and_exit":  # without a person at hand, this is how it answers
            self.dialogue.say(text_at(arguments, "summary"))
        elif tool == "ask_question":
            self._questions[call_id] = text_at(arguments, "question")

    def _take_result(self, call_id: str, result: Record) -> None:
        ids, reports = self._commands.pop(call_id, [call_id]), blocks_at(result, "content")
        if result.get("is_error") is True:
            error = _said_in(reports)
            for each in ids:
                self.dialogue.result(each, error, failed=True, refused=bool(_REFUSAL.search(error)))
        elif question := self._questions.pop(call_id, ""):
            self.dialogue.choose([(question, prose_at(reports))], call_id)
        elif len(ids) == len(reports):  # not so if it joined the lines of a here-document
            for each, report in zip(ids, reports, strict=True):
                self._take_report(each, report)
        for each in ids:
            self.dialogue.leave(each)

    def _take_report(self, call_id: str, report: Record) -> None:
        if self.dialogue.is_open(call_id):
            report = as_arguments(report["text"]) if "text" in report else report
            code = _EXIT_CODE.match(error := text_at(report, "error"))
            self.dialogue.result(
                call_id,
                _LABEL.sub("", text_at(report, "result")) if code else _said_in([report]) or error,
                failed=report.get("success") is False,
                exit_code=int(code[1]) if code else 0,
            )


def _typed(text: str, about: Record) -> str:
    """What the person types is wrapped, unless an older version or another assistant stored it."""
    if wrapped := _TYPED.fullmatch(text):
        text = wrapped[1]
    elif about.get("userRunSpan") == 0 or about.get("displayRole") == "system":
        return ""
    text = without_spans(text, "mode_notice", "hook_context", "file_content")
    if command := _SLASH_COMMAND.fullmatch(text):
        return f"/{command[1]} {command[2]}".rstrip()
    return "" if text.startswith(_BY_THE_HOST) else text


def _commands_in(arguments: object) -> list[str]:
    """It takes one or a list, each as a text or as a program with arguments."""
    given = arguments.get("commands", arguments) if isinstance(arguments, dict) else arguments
    return [_command(each) for each in (given if isinstance(given, list) else [given])]


def _command(given: object) -> str:
    if not isinstance(given, dict):
        return text_at(given)
    if words := list_at(given, "args"):
        return shell_command({"command": [given.get("command"), *words]})
    return shell_command(given)


def _said_in(reports: list[Record]) -> str:
    """A report is an object, that object as JSON text, or a bare text."""
    parsed = (as_arguments(each["text"]) if "text" in each else each for each in reports)
    keys = ("result", "error", "input")
    return "\n".join(filter(None, (text_at(each, key) for each in parsed for key in keys)))
