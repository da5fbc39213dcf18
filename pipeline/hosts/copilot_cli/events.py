"""What each of Copilot's events means for the dialogue."""

import re

from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import Record, record_at, records_at, text_at
from pipeline.hosts.reading.tools import as_arguments
from pipeline.hosts.reading.wrappers import without_spans
from pipeline.hosts.vscode.buttons import is_machine_made
from pipeline.model.session import Session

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
_SUBAGENT_TOOLS = ("search_subagent", "execution_subagent")


class Events:
    def __init__(self) -> None:
        self.start: Record = {}
        self._dialogue = Dialogue()
        self._folder = self._remote = self._title = self._last_said = ""
        self._is_in_repository = False
        self._announced: set[str] = set()  # calls that a message listed with their arguments
        self._proposals: dict[str, tuple[str, Record]] = {}
        self._running_subagents: set[str] = set()  # VS Code does not mark their messages

    def session(self, host: str, session_id: str) -> Session:
        session = self._dialogue.session(host, session_id)
        return session._replace(title=self._title, folder=self._folder, remote=self._remote)

    def is_noise(self, line: bytes) -> bool:
        unused = _UNUSED_TYPE.match(line)
        if unused and unused[1]:
            head = line[:1024]
            is_success = b'"success":true' in head or b'"success": true' in head
            return is_success and not (self._dialogue.awaited or self._running_subagents)
        return unused is not None

    def take(self, event: Record) -> None:
        kind, data = text_at(event, "type"), record_at(event, "data")
        if event.get("agentId") or data.get("parentToolCallId"):
            return
        self._dialogue.time = event.get("timestamp")
        if kind in ("user.message", "assistant.message") and "content" not in data:
            self._dialogue.cannot_read(event)
        if kind == "user.message":
            self._take_prompt(event, data)
        elif kind == "assistant.message" and not self._running_subagents:
            self._take_reply(data)
        elif kind == "tool.execution_start":
            self._take_start(text_at(data, "toolName"), text_at(data, "toolCallId"), data)
        elif kind == "tool.execution_complete":
            self._take_result(text_at(data, "toolCallId"), data)
        elif kind == "tool.user_requested" and (command := text_at(data, "arguments", "command")):
            self._dialogue.ask(f"!{command}")
        elif kind == "permission.completed":
            self._take_reason(text_at(data, "result", "feedback"))
        elif kind in ("abort", "session.error"):
            self._dialogue.interrupt()
        elif kind.startswith("session."):
            self._take_news(kind.removeprefix("session."), event, data)
        elif not kind.startswith((*_SUBJECTS, "assistant.turn_", "assistant.message")):
            self._dialogue.cannot_read(event)

    def _take_prompt(self, event: Record, data: Record) -> None:
        self._running_subagents.clear()
        self._last_said = ""
        if text_at(data, "source").startswith(_MACHINE_SOURCES) or data.get(
            "isAutopilotContinuation"
        ):
            return
        prompt = text_at(data, "content")
        if not prompt or prompt.startswith(("<system_notification>", "<skill-context")):
            prompt = without_spans(prompt or text_at(data, "transformedContent"), *_ADDED_BY_HOST)
        if not is_machine_made(prompt):
            # VS Code, which transforms nothing, makes up new ids whenever it replays a chat.
            event_id = text_at(event, "id") if "transformedContent" in data else ""
            self._dialogue.ask(without_spans(prompt, "system-reminder"), event_id)

    def _take_reply(self, data: Record) -> None:
        if data.get("phase") != "thinking":
            self._say(text_at(data, "content"))
        for request in records_at(data, "toolRequests"):
            if "arguments" in request:
                self._announced.add(text_at(request, "toolCallId"))
            self._call(text_at(request, "name"), text_at(request, "toolCallId"), request)

    def _say(self, prose: str) -> None:
        self._dialogue.say(prose)
        self._last_said = prose or self._last_said

    def _take_start(self, tool: str, call_id: str, data: Record) -> None:
        if call_id not in self._announced and not self._running_subagents:
            self._call(tool, call_id, data)
        self._announced.discard(call_id)
        if tool in _SUBAGENT_TOOLS:
            self._running_subagents.add(call_id)

    def _call(self, tool: str, call_id: str, call: Record) -> None:
        arguments = as_arguments(call.get("arguments"))
        if tool == "task_complete":  # how an autopilot gives its closing answer
            self._conclude(text_at(arguments, "summary"))
            return
        self._dialogue.call(tool, arguments, call_id)
        if tool in (_QUESTION_TOOL, _PLAN_TOOL):
            self._proposals[call_id] = tool, arguments
            self._dialogue.awaited.add(call_id)

    def _conclude(self, summary: str) -> None:
        if summary != self._last_said:
            self._say(summary)

    def _take_result(self, call_id: str, data: Record) -> None:
        self._running_subagents.discard(call_id)
        output = text_at(data, "error", "message") or text_at(data, "result", "content")
        failed = data.get("success") is False
        self._dialogue.result(call_id, output, failed=failed)
        tool, arguments = self._proposals.pop(call_id, ("", {}))
        if (tool or failed) and (refusal := _REASON.match(output)):
            self._take_reason(refusal[1])
        elif tool == _QUESTION_TOOL and output.startswith(("User selected:", "User responded:")):
            question = text_at(arguments, "question") or text_at(arguments, "message")
            self._dialogue.choose([(question, output.partition(":")[2].strip())])
        elif tool == _PLAN_TOOL and output.startswith("Plan approved"):
            self._dialogue.begin()
            self._dialogue.note("plan", text_at(arguments, "summary"))

    def _take_reason(self, reason: str) -> None:
        # Newer versions record it twice: with the permission, and in the tool's error.
        if reason and reason.strip() != self._last_said.strip():
            self._dialogue.ask(reason)
            self._last_said = reason

    def _take_news(self, what: str, event: Record, data: Record) -> None:
        if what == "start":
            self.start = self.start or event
        if what in ("start", "resume", "context_changed"):
            self._locate(record_at(data, "context") or data)
        elif what == "task_complete":
            self._conclude(text_at(data, "summary"))
        elif what == "compaction_complete":
            self._dialogue.compact(text_at(data, "summaryContent"))
        elif what == "title_changed":
            self._title = text_at(data, "title")

    def _locate(self, context: Record) -> None:
        """A chat belongs to the repository that it began in, or else to the first it moved to."""
        self._dialogue.branch = text_at(context, "branch") or self._dialogue.branch
        folder, repository = text_at(context, "cwd"), text_at(context, "repository")
        self._dialogue.folder = folder or self._dialogue.folder
        if folder and not self._is_in_repository:
            self._is_in_repository = "gitRoot" in context
            self._folder = folder if self._is_in_repository else self._folder or folder
            is_github = context.get("hostType", "github") == "github"
            server = text_at(context, "repositoryHost") or "github.com"
            self._remote = f"{server}/{repository}" if is_github and "/" in repository else ""
