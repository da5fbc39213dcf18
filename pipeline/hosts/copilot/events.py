"""Copilot's event log: the CLI's `events.jsonl`, and VS Code's transcripts."""

import re

from pipeline.hosts.copilot.outcomes import Outcomes
from pipeline.hosts.copilot.prompts import is_compaction, is_machine_made, plain_title, take_prompt
from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import Record, record_at, records_at, text_at
from pipeline.hosts.reading.tools import as_arguments
from pipeline.hosts.reading.wrappers import is_all_spans, without_spans
from pipeline.model.session import Session
from pipeline.model.turns import RECOVERED

_FIRST_TYPE = re.compile(r"session\.(?:start|resume)|user\.message|assistant\.(?:message|turn_\w+)")
_UNUSED_TYPE = re.compile(
    rb'\{"type": ?"(?:hook\.|system\.|skill\.|session\.usage|(tool\.execution_complete"))'
)
_SUBJECTS = ("session", "hook", "system", "skill", "tool", "subagent", "permission", "mcp")
_MACHINE_SOURCES = ("skill", "agent", "system", "hook", "schedule", "autopilot", "instruction")
_ADDED_BY_HOST = (
    *("current_datetime", "reminder", "system_reminder", "system-reminder"),
    *("system_notification", "skill-context", "ide_selection", "sql_tables"),
)
_REASON = re.compile(
    r"(?s)(?:The user rejected this tool call|Plan not approved)\. User feedback:\s(.*)"
)
_QUESTION_TOOL, _PLAN_TOOL = "ask_user", "exit_plan_mode"
_SUBAGENT_TOOL = re.compile(r"runSubagent|\w+_subagent")


def is_event(record: Record) -> bool:
    return bool(_FIRST_TYPE.fullmatch(text_at(record, "type"))) and "data" in record


def is_from_vscode(event: Record) -> bool:
    return "vscodeVersion" in record_at(event, "data")


class Subagents:
    """Those that are at work. VS Code logs their messages among the chat's own, unmarked."""

    def __init__(self) -> None:
        self.running: set[str] = set()
        self._prompts: dict[str, str] = {}  # by call, until the subagent is given it

    def start(self, call_id: str, tool: str, arguments: Record) -> None:
        self.running.add(call_id)
        prompt = text_at(arguments, "prompt") or text_at(arguments, "query")
        if prompt or tool == "runSubagent":
            self._prompts[call_id] = prompt.strip()

    def end(self, call_id: str) -> None:
        self.running.discard(call_id)
        self._prompts.pop(call_id, None)

    def were_given(self, message: str) -> bool:
        """Any other message is the person's, and ends them: a closed window logs no end."""
        for call_id in sorted(self._prompts, key=lambda each: -len(self._prompts[each])):
            if self._prompts[call_id] in message:
                del self._prompts[call_id]
                return True
        self.running.clear()
        self._prompts.clear()
        return False


class Events:
    """Takes a log's events in order, and makes a session of them."""

    def __init__(self) -> None:
        self.start: Record = {}
        self.dialogue = Dialogue()
        self._folder = self._remote = self._title = self._last_said = ""
        self._is_in_repository = False
        self._announced: set[str] = set()  # calls that a message listed with their arguments
        self._proposals: dict[str, tuple[str, Record]] = {}
        self._subagents = Subagents()
        self._outcomes = Outcomes(self.dialogue)
        self._is_compacting = False

    def session(self, host: str, session_id: str) -> Session:
        for call_id in list(self.dialogue.awaited):  # cut off, or still waiting to be allowed
            self.dialogue.result(call_id, "", unknown=True)
        session = self.dialogue.session(host, session_id)
        return session._replace(
            title=plain_title(self._title), folder=self._folder, remote=self._remote
        )

    def is_noise(self, line: bytes) -> bool:
        unused = _UNUSED_TYPE.match(line)
        if unused and unused[1]:
            head = line[:1024]
            is_success = b'"success":true' in head or b'"success": true' in head
            return is_success and not (self.dialogue.awaited or self._subagents.running)
        return unused is not None

    def take(self, event: Record) -> None:
        kind, data = text_at(event, "type"), record_at(event, "data")
        if event.get("agentId") or data.get("parentToolCallId"):
            return
        self.dialogue.time = event.get("timestamp")
        if kind in ("user.message", "assistant.message") and "content" not in data:
            self.dialogue.cannot_read(event)
        if kind == "user.message":
            self._take_prompt(event, data)
        elif kind == "assistant.message":
            self._take_reply(data)
        elif kind == "tool.execution_start":
            self._take_start(text_at(data, "toolName"), text_at(data, "toolCallId"), data)
        elif kind == "tool.execution_complete":
            self._take_result(text_at(data, "toolCallId"), data)
        elif kind == "tool.user_requested" and (command := text_at(data, "arguments", "command")):
            self.dialogue.ask(f"!{command}")
        elif kind == "permission.completed":
            self._outcomes.take_permission(data)
            self._take_reason(text_at(data, "result", "feedback"))
        elif kind in ("abort", "session.error"):
            self.dialogue.interrupt()
        elif kind.startswith("session."):
            self._take_news(kind.removeprefix("session."), event, data)
        elif not kind.startswith((*_SUBJECTS, "assistant.turn_", "assistant.message")):
            self.dialogue.cannot_read(event)

    def _take_prompt(self, event: Record, data: Record) -> None:
        prompt = text_at(data, "content")
        if self._subagents.were_given(prompt):
            self.dialogue.host_turn(without_spans(prompt, "system-reminder"))
            return
        self._last_said, self._is_compacting = "", is_compaction(prompt)
        source = text_at(data, "source")
        if source.startswith(_MACHINE_SOURCES) or data.get("isAutopilotContinuation"):
            return
        if not prompt or prompt.startswith(("<system_notification>", "<skill-context")):
            prompt = without_spans(prompt or text_at(data, "transformedContent"), *_ADDED_BY_HOST)
        # VS Code, which transforms nothing, makes up new ids whenever it replays a chat.
        event_id = text_at(event, "id") if "transformedContent" in data else ""
        if source.startswith("command-") or is_all_spans(prompt, *_ADDED_BY_HOST):
            self.dialogue.host_turn(without_spans(prompt, "system-reminder"), event_id)
        elif data.get("content") == "" and "transformedContent" not in data:
            self.dialogue.begin().marks.add(RECOVERED)  # an attachment, or a command, alone
        elif not is_machine_made(prompt):
            take_prompt(self.dialogue, prompt, event_id)

    def _take_reply(self, data: Record) -> None:
        if self._subagents.running or self._is_compacting:
            self.dialogue.discard(text_at(data, "content"))
            return
        if data.get("phase") != "thinking":
            self._say(text_at(data, "content"))
        for request in records_at(data, "toolRequests"):
            if "arguments" in request:
                self._announced.add(text_at(request, "toolCallId"))
            self._call(text_at(request, "name"), text_at(request, "toolCallId"), request)

    def _say(self, prose: str) -> None:
        self.dialogue.say(prose)
        self._last_said = prose or self._last_said

    def _take_start(self, tool: str, call_id: str, data: Record) -> None:
        if call_id not in self._announced and not self._subagents.running:
            self._call(tool, call_id, data)
        self._announced.discard(call_id)
        if _SUBAGENT_TOOL.fullmatch(tool):
            self._subagents.start(call_id, tool, as_arguments(data.get("arguments")))

    def _call(self, tool: str, call_id: str, call: Record) -> None:
        arguments = as_arguments(call.get("arguments"))
        if tool == "task_complete":  # how an autopilot gives its closing answer
            self._conclude(text_at(arguments, "summary"))
            return
        self.take_call(tool, arguments, call_id)
        if tool in (_QUESTION_TOOL, _PLAN_TOOL):
            self._proposals[call_id] = tool, arguments
            self.dialogue.awaited.add(call_id)

    def take_call(self, tool: str, arguments: Record, call_id: str) -> None:
        self.dialogue.call(tool, arguments, call_id)

    def take_outcome(self, call_id: str, result: Record, output: str) -> None:
        self._outcomes.take_result(call_id, result, output)

    def _conclude(self, summary: str) -> None:
        if summary != self._last_said:
            self._say(summary)

    def _take_result(self, call_id: str, data: Record) -> None:
        self._subagents.end(call_id)
        output = text_at(data, "error", "message") or text_at(data, "result", "content")
        failed = data.get("success") is False
        self.take_outcome(call_id, data, output)
        tool, arguments = self._proposals.pop(call_id, ("", {}))
        if (tool or failed) and (refusal := _REASON.match(output)):
            self._take_reason(refusal[1])
        elif tool == _QUESTION_TOOL and output.startswith(("User selected:", "User responded:")):
            question = text_at(arguments, "question") or text_at(arguments, "message")
            self.dialogue.choose([(question, output.partition(":")[2].strip())])
        elif tool == _PLAN_TOOL and output.startswith("Plan approved"):
            self.dialogue.begin()
            self.dialogue.note("plan", text_at(arguments, "summary"))

    def _take_reason(self, reason: str) -> None:
        # Newer versions record it twice: with the permission, and in the tool's error.
        if reason and reason.strip() != self._last_said.strip():
            self.dialogue.ask(reason)
            self._last_said = reason

    def _take_news(self, what: str, event: Record, data: Record) -> None:
        if what == "start":
            self.start = self.start or event
        if what in ("start", "resume", "context_changed"):
            self._locate(record_at(data, "context") or data)
        elif what == "task_complete":
            self._conclude(text_at(data, "summary"))
        elif what == "compaction_complete":
            self.dialogue.compact(text_at(data, "summaryContent"))
        elif what == "title_changed":
            self._title = text_at(data, "title")

    def _locate(self, context: Record) -> None:
        """A chat belongs to the repository that it began in, or else to the first it moved to."""
        self.dialogue.branch = text_at(context, "branch") or self.dialogue.branch
        folder, repository = text_at(context, "cwd"), text_at(context, "repository")
        self.dialogue.folder = folder or self.dialogue.folder
        if folder and not self._is_in_repository:
            self._is_in_repository = "gitRoot" in context
            self._folder = folder if self._is_in_repository else self._folder or folder
            is_github = context.get("hostType", "github") == "github"
            server = text_at(context, "repositoryHost") or "github.com"
            self._remote = f"{server}/{repository}" if is_github and "/" in repository else ""
