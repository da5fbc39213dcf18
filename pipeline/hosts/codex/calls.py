"""Codex's tool calls and what came of them, whether the model made them itself or in a script."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from pipeline.hosts import editors
from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import (
    Record,
    number_at,
    prose_at,
    record_at,
    records_at,
    text_at,
    words_of,
)
from pipeline.hosts.reading.tools import as_arguments, is_shell, patched_files, shell_command

_QUESTION_TOOL, _SCRIPT_TOOL = "request_user_input", "exec"
_SCRIPT_STRING = re.compile(r"""(?s)"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_FAILURE = re.compile(
    r"""(?x)
    \A (?: apply_patch[ ]verification[ ]failed | Script[ ](?:failed|terminated) | aborted
         | [\w ]{0,30}(?:rejected|failed[ ]in[ ]sandbox|failed[ ]for) | execution[ ]error
         | (?:(?!Output:).*\n){0,3} (?:Exit[ ]code:|Process[ ]exited[ ]with[ ]code)[ ]-?[1-9] )
    """
)
_REFUSAL = re.compile(r"[\w ]{0,60}rejected by user|exec_command failed for .*Rejected\(")
_HEADING = re.compile(r"(?:(?:Chunk|Wall|Process|Original|Exit|Total|Script) .*\n){1,6}Output:\n")
_EXIT_CODE = re.compile(r"(?:Exit code:|exited with code) (-?\d{1,10})\b")
_UNANNOUNCED = "unannounced"  # the id of a command that no call is known to have begun
_RUNNING = re.compile(r"(?m)^(?:Process running with session|Script running with cell) ID (\S+)")


class Calls:
    """Tells each dialogue of a rollout about its calls."""

    def __init__(self, dialogues: Sequence[Dialogue]) -> None:
        self._dialogues = dialogues
        self._questions: dict[str, list[Record]] = {}
        self._steps: dict[str, list[str]] = {}  # a call's id -> the ids of those that it waits for
        self._commands: set[str] = set()  # the ids of the calls that are known to run one
        self._running: dict[str, list[str]] = {}  # the same, by a process's or a script's id

    def are_awaited(self) -> bool:
        """Whether an output may matter."""
        return bool(self._questions or self._steps)

    def begin(self, item: Record) -> None:
        tool = text_at(item, "name") or text_at(item, "type")
        call_id = text_at(item, "call_id")
        arguments = as_arguments(item.get("arguments") or item.get("input") or item.get("action"))
        steps = {call_id: (tool, arguments)}
        if tool == _SCRIPT_TOOL:
            steps |= dict(_calls_in(text_at(arguments, "input"), call_id))
        elif tool == _QUESTION_TOOL:
            self._questions[call_id] = records_at(arguments, "questions")
        self._commands |= {step for step, (name, _) in steps.items() if is_shell(name)}
        for dialogue in self._dialogues:
            for step, call in steps.items():
                dialogue.call(*call, step)
        process = str(arguments.get("session_id") or arguments.get("cell_id"))
        if pending := self._running.pop(process, list(filter(self._dialogues[0].is_open, steps))):
            self._steps[call_id] = pending

    def end(self, item: Record) -> None:
        call_id, output = text_at(item, "call_id"), prose_at(item, "output")
        if questions := self._questions.pop(call_id, []):
            given = record_at(as_arguments(output), "answers")
            answers = [
                (text_at(question, "question"), words_of(given.get(text_at(question, "id"))))
                for question in questions
            ]
            for dialogue in self._dialogues:
                dialogue.choose(answers, call_id)
        if not (steps := self._steps.pop(call_id, [])):
            return
        if running := _RUNNING.search(output, 0, 200):
            self._running[running[1]] = steps
            return
        text, exit_code = _decoded(output)
        failed, refused = bool(_FAILURE.match(output)), bool(_REFUSAL.match(output))
        for step in steps:
            code = 0 if ":patch" in step else exit_code
            for dialogue in self._dialogues:
                dialogue.result(step, text, failed=failed, exit_code=code, refused=refused)

    def patched(self, event: Record) -> None:
        """Codex's own account of a patch, which takes the place of a script's."""
        call_id = text_at(event, "call_id") or text_at(event, "id")
        for step in (step for steps in self._steps.values() for step in steps if ":patch" in step):
            self._take_back(step)
        if event.get("success") is False or event.get("status") in ("failed", "declined"):
            self._take_back(call_id)
        elif event.get("success") or event.get("status") == "completed":
            for dialogue in self._dialogues:
                for changed in () if dialogue.is_open(call_id) else record_at(event, "changes"):
                    dialogue.edit(changed)

    def ran(self, event: Record) -> None:
        """Codex's own account of a command, with the status that a script need not print."""
        if text_at(event, "source").lower().replace("_", "") == "usershell":
            return
        call_id = text_at(event, "call_id") or text_at(event, "id")
        command = shell_command(event)
        arguments = {"cmd": command, "cwd": editors.path_of(text_at(event, "cwd"))}
        for dialogue in self._dialogues:
            step = call_id if call_id in self._commands else dialogue.call_running(command)
            if step not in self._commands:
                dialogue.call("shell", arguments, _UNANNOUNCED)
            for each in (step, _UNANNOUNCED):
                dialogue.result(
                    each,
                    text_at(event, "aggregated_output"),
                    failed=event.get("status") == "failed",
                    exit_code=number_at(event, "exit_code"),
                    refused=event.get("status") == "declined",
                )

    def _take_back(self, step: str) -> None:
        for dialogue in self._dialogues:
            dialogue.result(step, "", failed=True)


def _calls_in(script: str, call_id: str) -> Iterator[tuple[str, tuple[str, Record]]]:
    """The commands and patches in a script's string literals, each with an id of its own."""
    runs_commands = re.search(r"tools\.(?:exec_command|shell)", script)
    for number, string in enumerate(_SCRIPT_STRING.finditer(script)):
        literal, before = string[0], script[max(string.start() - 20, 0) : string.start()]
        text = re.sub(r"(?s)\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), literal[1:-1])
        with suppress(ValueError):
            text = json.loads(literal)
        if files := patched_files(text):
            if "tools.apply_patch" in script and not any("${" in file for file in files):
                yield f"{call_id}:patch{number}", ("apply_patch", {"input": text})
        elif runs_commands and not (literal[0] == "`" and "${" in text):
            # Any other string may be run too, so it counts for its commits, but is no command.
            tool = "exec_command" if re.search(r"""(?:cmd|command)["']?\s*:\s*$""", before) else ""
            yield f"{call_id}:command{number}", (tool, {"cmd": text})


def _decoded(output: str) -> tuple[str, int]:
    """An output in which results may be JSON: as text without its heading, and its exit code."""
    heading = _HEADING.match(output)
    body = output[heading.end() :] if heading else output
    if status := heading and _EXIT_CODE.search(heading[0]):
        return body, int(status[1])
    lines, codes = body.split("\n"), []
    for number, line in enumerate(lines):
        if line.startswith("{") and (result := as_arguments(line)):
            lines[number] = text_at(result, "output") or line
            codes += [number_at(result, "metadata", "exit_code") or number_at(result, "exit_code")]
    return "\n".join(lines), next(filter(None, codes), 0)
