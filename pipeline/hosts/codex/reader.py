"""Codex's rollouts. They hold a chat twice: as the person saw it, and as the model did."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path, PureWindowsPath

from pipeline.base.git import normalise_remote
from pipeline.hosts import claude_code, codex, cursor, editors
from pipeline.hosts.codex import messages, names
from pipeline.hosts.codex.calls import Calls
from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import (
    Record,
    blocks_at,
    prose_at,
    record_at,
    records_at,
    text_at,
    value_at,
)
from pipeline.hosts.reading.opening import stem_of
from pipeline.hosts.reading.records import Records, first_record
from pipeline.model.session import Session, session_key

_LINE_TYPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_UNUSED = re.compile(
    rb'\{"timestamp":"[^"]*",(?:"ordinal":\d+,)?"type":"(?:world_state|token_usage'
    rb'|\w+","payload":\{"type":"(?:reasoning|agent_reasoning|token_count|(?P<output>\w+_call_output)))'
)
_ROLES = {
    **dict.fromkeys(("user_message", "UserMessage"), "user"),
    **dict.fromkeys(("agent_message", "AgentMessage", "Plan"), "assistant"),
}
_IMPORTED_TURN = "external-import-turn"


def recognises(head: bytes) -> bool:
    record = first_record(head)
    is_line = record.get("type") in _LINE_TYPES and "payload" in record
    return is_line or _is_early_header(record) or "record_type" in record


def _is_early_header(record: Record) -> bool:
    return "type" not in record and {"id", "timestamp", "instructions"} <= record.keys()


def read(path: Path) -> Iterator[Session]:
    rollout = _Rollout(path)
    records = Records(path, skim=rollout.is_noise)
    for record in records:
        rollout.take(record)
        if rollout.is_subagent():
            return
    yield rollout.session()
    records.check_complete()


class _Layer(Dialogue):
    """One of the two copies of the chat."""

    def __init__(self) -> None:
        super().__init__()
        self.roles: set[str] = set()  # of those who spoke in it
        self.plan = ""  # the latest that was proposed, until the person replies

    def take_prompt(self, text: str, prompt_id: str = "", *, recovered: bool = False) -> None:
        self.roles.add("user")
        request, proposed, self.plan = messages.request_in(text), self.plan, ""
        if messages.is_notice(text):
            self.plan = proposed
            self.host_turn(text, prompt_id)
            return
        if plan := messages.plan_in(request) or (proposed if request == messages.APPROVAL else ""):
            self.begin("", prompt_id)
            self.note("plan", plan)
        elif answers := messages.answers_in(text):
            self.choose(answers, prompt_id)
        elif not self.ask(request, prompt_id, recovered=recovered) and text.strip():
            self.begin("", prompt_id)  # only an attachment was sent
        if plan or request != text or messages.answers_in(text):
            self.discard(text)
            self.discard(request if plan else text.partition("for Codex:")[2].strip("\n"))

    def take_reply(self, text: str) -> None:
        self.roles.add("assistant")
        prose, markup = messages.split_markup(text)
        if text == messages.IMPORT_NOTICE:
            prose, markup = "", [text]
        self.say(prose)
        for each in markup:
            self.discard(each)


class _Rollout:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._shown = _Layer()
        self._sent = _Layer()  # has injected turns in it, but is all that early versions kept
        self._layers = (self._shown, self._sent)
        self._calls = Calls(self._layers)
        self._header: Record = {}
        self._folder = self._title = self._summary = ""
        self._last_shown = ("", "")  # the kind of event, and its text
        self._imported_at: object = None  # when an imported turn was said in the other assistant

    def is_subagent(self) -> bool:
        return bool(
            self._header.get("parent_thread_id") or value_at(self._header, "source", "subagent")
        )

    def is_noise(self, line: bytes) -> bool:
        if not (unused := _UNUSED.match(line)):
            return False
        return not (unused["output"] and self._calls.are_awaited())

    def session(self) -> Session:
        is_whole = self._shown.roles and self._shown.roles >= self._sent.roles
        session = (self._shown if is_whole else self._sent).session(codex.NAME, self._id())
        title = "".join(names.names_of(self._path, session.id)[-1:]) or self._title
        return session._replace(
            title=messages.request_in(title) if not title.startswith(("<", "# ")) else "",
            folder=text_at(self._header, "cwd") or self._folder,
            remote=normalise_remote(text_at(self._header, "git", "repository_url")),
        )

    def _id(self) -> str:
        return text_at(self._header, "id") or stem_of(self._path)[-36:]

    def take(self, record: Record) -> None:
        kind, payload = text_at(record, "type"), record_at(record, "payload")
        if (kind == "session_meta" or _is_early_header(record)) and not self._header:
            self._take_header(payload or record)  # a later one is that of a fork's parent
        self._shown.time = self._sent.time = (
            self._imported_at or record.get("timestamp") or self._header.get("timestamp")
        )
        if kind == "event_msg":
            self._take_event(payload)
        elif kind == "turn_context":
            self._shown.folder = self._sent.folder = editors.path_of(text_at(payload, "cwd"))
        elif kind == "compacted":
            self._shown.compact(self._summary or messages.summary_in(text_at(payload, "message")))
            self._summary = ""
        elif value_at(record, "metadata", "compaction_output"):
            self._summary = prose_at(payload, "content")
        elif kind == "response_item" or not payload:
            self._take_sent(payload or record)
        elif _looks_spoken(payload):
            self._sent.cannot_read(record)

    def _take_header(self, header: Record) -> None:
        self._header = header
        for layer in self._layers:
            layer.branch = text_at(header, "git", "branch")
            layer.is_scripted = header.get("source") == "exec"

    def _take_event(self, event: Record) -> None:
        item = record_at(event, "item") if event.get("type") == "item_completed" else event
        kind = text_at(item, "type")
        if kind in _ROLES:
            self._take_shown(kind, item)
        elif kind in ("FileChange", "patch_apply_end"):
            self._calls.patched(item)
        elif kind in ("CommandExecution", "exec_command_end"):
            self._calls.ran(item)
        elif kind in ("task_started", "turn_started"):
            self._start_turn(item)
        elif kind in ("turn_aborted", "error"):
            self._shown.interrupt()
        elif kind == "thread_name_updated":
            self._title = text_at(item, "thread_name")
        elif "message" in kind.lower() or (_looks_spoken(item) and "easoning" not in kind):
            self._sent.cannot_read(item)

    def _start_turn(self, event: Record) -> None:
        """Codex can import another assistant's chat, and dates its records by the import."""
        is_imported = text_at(event, "turn_id").startswith(_IMPORTED_TURN)
        self._imported_at = event.get("started_at") if is_imported else None
        imports = (
            _imports(*names.beside(self._path, "external_agent_session_imports.json"))
            if is_imported
            else {}
        )
        self._shown.original = self._sent.original = imports.get(self._id(), "")
        self._last_shown = ("", "")

    def _take_shown(self, kind: str, item: Record) -> None:
        text = text_at(item, "message") or prose_at(item, "content") or text_at(item, "text")
        # Some versions show a message both as an event and as an item.
        is_twin = self._last_shown[1] == text and self._last_shown[0] != kind
        is_twin = is_twin and _ROLES.get(self._last_shown[0]) == _ROLES[kind] and kind != "Plan"
        self._last_shown = ("", "") if is_twin else (kind, text)
        if not text:
            self._sent.cannot_read(item)
        elif _ROLES[kind] == "assistant":
            (self._shown.discard if is_twin else self._shown.take_reply)(text)
            self._shown.plan = text if kind == "Plan" else self._shown.plan
        elif is_twin:
            self._shown.host_turn(text, text_at(item, "id"))
        elif item.get("kind") in (None, "plain"):
            self._shown.take_prompt(text, text_at(item, "id"))

    def _take_sent(self, item: Record) -> None:
        kind = text_at(item, "type")
        if kind == "message" or (not kind and "role" in item):
            self._take_message(item)
        elif kind.endswith("_call"):
            self._calls.begin(item)
        elif kind.endswith("_call_output"):
            self._calls.end(item)
        elif _looks_spoken(item) and kind != "reasoning":
            self._sent.cannot_read(item)

    def _take_message(self, item: Record) -> None:
        texts, role = [text_at(b, "text") for b in blocks_at(item, "content")], item.get("role")
        if not any(texts) or role not in ("user", "assistant", "developer", "system"):
            self._sent.cannot_read(item)
        elif role == "assistant":
            self._sent.take_reply(reply := "".join(texts))
            if "</proposed_plan>" in reply:
                plan = reply.partition("<proposed_plan>")[2].partition("</proposed_plan>")[0]
                self._shown.plan = self._sent.plan = plan.strip()
        elif command := messages.shell_command_in(texts[0]):
            for layer in self._layers:
                layer.ask(f"!{command}", recovered=True)
        elif role == "user":
            if named := re.search(r"<cwd>([^<]+)</cwd>|Current working directory: (.+)", texts[0]):
                self._folder = self._folder or named[1] or named[2]
            typed = [t for t in texts if t and not messages.is_injected(t) and not _is_image(t)]
            if typed:
                self._sent.take_prompt("\n\n".join(typed), recovered="type" not in item)


def _is_image(text: str) -> bool:
    return re.fullmatch(r"</?image(?: [^<>]*)?>", text) is not None


def _looks_spoken(item: Record) -> bool:
    return any(item.get(key) for key in ("role", "content", "text"))


@lru_cache(maxsize=1)
def _imports(listing: str, version: str) -> dict[str, str]:
    """For each imported chat, the key of the session that it was copied from."""
    originals = {}
    for entry in (
        each for whole in names.records_in(listing) for each in records_at(whole, "records")
    ):
        source = PureWindowsPath(text_at(entry, "source_path"))
        host = cursor if "agent-transcripts" in source.parts else claude_code
        originals[text_at(entry, "imported_thread_id")] = session_key(host.NAME, source.stem)
    return originals
