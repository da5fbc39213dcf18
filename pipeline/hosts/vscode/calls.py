"""A request's tool calls, and what came of them.

VS Code keeps the model's calls and their results in the request's metadata. What it showed is in
the response: a part for each edit that was applied, and for each command with its exit status.
"""

import re
from collections.abc import Iterator

from pipeline.hosts.editors import comparable, path_of, without_slash_before_drive
from pipeline.hosts.reading import tools
from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import (
    Record,
    number_at,
    record_at,
    records_at,
    text_at,
    value_at,
)

EDITS = ("textEditGroup", "notebookEditGroup")

_DENIED, _SKIPPED = 0, 5
_RESULT_START = 2000  # characters; a tool other than the terminal says at once how it went
_EDIT_WAS_MADE = re.compile(r"(?i)\bsuccessfully (?:edited|created|applied)|edited successfully")
_EXITED = re.compile(r"(?m)^Command exited with code (-?\d{1,10})\s*\Z")
_NOT_RUN = ("The user chose to skip the tool call", "The user cancelled the tool call")


class Calls:
    def __init__(self, request: Record) -> None:
        self._metadata = record_at(request, "result", "metadata")
        self._parts = records_at(request, "response")

    def requested(self) -> Iterator[tuple[str, str, Record]]:
        """Each call's id, tool and arguments."""
        for call in _calls_in(self._metadata):
            arguments = tools.as_arguments(call.get("arguments"))
            yield text_at(call, "id"), text_at(call, "name"), arguments

    def applied(self) -> list[str]:
        """The files that it changed. These are saved at once, and the calls only at its end."""
        edits = (p for p in self._parts if p.get("kind") in EDITS or p.get("isEdit") is True)
        return [path_in(part.get("uri")) for part in edits]

    def tell(self, dialogue: Dialogue) -> None:
        """Report the commands with their outcomes, and the edits that were made."""
        applied = {comparable(path): path for path in self.applied()}
        shown = {text_at(part, "toolCallId") or str(n): part for n, part in enumerate(self._parts)}
        results, untold = results_in(self._metadata), dict(applied)
        for call_id, tool, arguments in self.requested():
            part = shown.pop(call_id.partition("__vscode-")[0], None)
            result = results.get(call_id, "")
            if files := tools.edited_files(tool, arguments):
                _tell_edits(dialogue, files, applied, result)
                for path in files:
                    untold.pop(comparable(path), None)
            else:
                command = tools.shell_command(arguments)
                part = part or _take_part_for(command, shown)
                _tell_command(dialogue, tool, command, part, result)
        # The rest are a subagent's, or those of a request that did not end.
        for path in untold.values():
            dialogue.edit(path)
        for part in shown.values():
            if text_at(part, "kind") == "toolInvocationSerialized":
                _tell_command(dialogue, text_at(part, "toolId"), "", part, "")


def _calls_in(metadata: Record) -> Iterator[Record]:
    for each in records_at(metadata, "toolCallRounds"):
        yield from records_at(each, "toolCalls")


def _take_part_for(command: str, shown: dict[str, Record]) -> Record:
    """Older versions show a call under an id of their own."""
    key = next((key for key, part in shown.items() if command and _asked(part) == command), "")
    return shown.pop(key, {})


def _asked(part: Record) -> str:
    details = record_at(part, "toolSpecificData")
    return text_at(details, "commandLine", "original") or text_at(details, "command")


def _tell_edits(dialogue: Dialogue, files: list[str], applied: dict[str, str], result: str) -> None:
    # One call can edit several files and fail for some: then VS Code shows which it changed.
    is_any_shown = any(comparable(path) in applied for path in files)
    for path in files:
        if comparable(path) in applied:
            dialogue.edit(applied[comparable(path)])
        elif not is_any_shown and _EDIT_WAS_MADE.search(result):
            dialogue.edit(path)
        else:
            dialogue.discard(path)


def _tell_command(dialogue: Dialogue, tool: str, asked: str, part: Record, result: str) -> None:
    details, answer = record_at(part, "toolSpecificData"), part.get("isConfirmed")
    asked, state = _asked(part) or asked, record_at(details, "terminalCommandState")
    ran = text_at(details, "commandLine", "userEdited") or asked
    for subject in set(tools.commit_subjects(asked)) - set(tools.commit_subjects(ran)):
        dialogue.discard(subject)
    exit_code = state.get("exitCode")
    if exited := _EXITED.search(result):
        result, exit_code = result[: exited.start()], int(exited[1])
    is_refused = answer is False or value_at(answer, "type") in (_DENIED, _SKIPPED)
    is_refused = is_refused or result.startswith(_NOT_RUN)
    ended, dialogue.time = dialogue.time, state.get("timestamp") or dialogue.time
    dialogue.call(tool, {"command": ran, "cwd": path_in(details.get("cwd"))}, "command")
    output = text_at(details, "terminalCommandOutput", "text") or result
    if is_refused:
        dialogue.result("command", "", refused=True)
    else:
        dialogue.result(
            "command", output, exit_code=number_at(exit_code), unknown=type(exit_code) is not int
        )
    dialogue.time = ended


def results_in(metadata: Record) -> dict[str, str]:
    """The text of each call's result: all of a command's, and the start of any other."""
    calls = _calls_in(metadata)
    commands = {text_at(call, "id") for call in calls if tools.is_shell(text_at(call, "name"))}
    return {
        call_id: _text_of(result, None if call_id in commands else _RESULT_START)
        for call_id, result in record_at(metadata, "toolCallResults").items()
    }


def _text_of(result: object, limit: int | None) -> str:
    """It may be spread over a tree of prompt elements."""
    pieces: list[str] = []
    length, pending = 0, [result]
    while pending and (limit is None or length < limit):
        node = pending.pop()
        if isinstance(node, str):
            pieces.append(node[:limit])
            length += len(node)
        elif isinstance(node, list):
            pending += reversed(node)
        elif isinstance(node, dict):
            pending += map(node.get, ("children", "node", "text", "value", "content"))
    return "".join(pieces)


def path_in(uri: object) -> str:
    """The path of a URI that was saved as an object, or as text."""
    path = without_slash_before_drive(text_at(uri, "path"))
    return path or text_at(uri, "fsPath") or path_of(text_at(uri))
