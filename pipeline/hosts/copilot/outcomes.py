"""What came of a tool call in the CLI, which calls a command a success whatever its status."""

import re

from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import Record, number_at, text_at

_EXITED = re.compile(r"(?m)^<(?:exited|shellId: (\S+) completed) with exit code (-?\d{1,10})>$")
_RUNNING = re.compile(r"(?m)^<command (?:with|started)\b[^<>\n]*?(?:shell|session)Id: ([^\s>]+)")
_REFUSALS = ("denied", "rejected", "cancelled")


class Outcomes:
    """Tells a dialogue of results. That of a command in the background comes with a later call."""

    def __init__(self, dialogue: Dialogue) -> None:
        self._dialogue = dialogue
        self._running: dict[str, str] = {}  # the call that each shell is busy with

    def take_permission(self, permission: Record) -> None:
        """A call that the person refuses with Escape gets no result."""
        if text_at(permission, "result", "kind").startswith(_REFUSALS):
            self._dialogue.result(text_at(permission, "toolCallId"), "", refused=True)

    def take_result(self, call_id: str, result: Record, output: str) -> None:
        exit_code = number_at(result, "shellExecution", "exitCode")
        if exits := list(_EXITED.finditer(output)):
            shell, exit_code = exits[-1][1], exit_code or int(exits[-1][2])
            output = output[: exits[-1].start()]
            if (earlier := self._running.pop(shell, "")) and not self._dialogue.is_open(call_id):
                call_id = earlier
        elif self._dialogue.is_open(call_id) and (running := _RUNNING.search(output)):
            self._running[running[1]] = call_id
            return
        failed = result.get("success") is False
        refused = failed and (
            text_at(result, "error", "code") in _REFUSALS or output.startswith("The user rejected")
        )
        self._dialogue.result(call_id, output, failed=failed, exit_code=exit_code, refused=refused)
