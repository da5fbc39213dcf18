"""Claude Code's transcripts, read in file order: that keeps what a rewind or compaction hid."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pipeline.hosts.claude_code import NAME, prompts
from pipeline.hosts.claude_code.queue import Queue
from pipeline.hosts.claude_code.skimming import skim
from pipeline.hosts.reading.dialogue import Dialogue, Draft
from pipeline.hosts.reading.fields import Record, blocks_at, prose_at, record_at, text_at, words_of
from pipeline.hosts.reading.records import Records, first_record
from pipeline.model.session import Note, Session
from pipeline.model.turns import OFFSET

_BOOKKEEPING = {
    *("summary", "ai-title", "custom-title", "agent-name", "last-prompt", "queue-operation"),
    *("file-history-snapshot", "mode", "permission-mode", "api-request-route", "pr-link"),
    *("api-request-blob", "progress", "system", "attachment"),
}
_TITLES = {"custom-title", "ai-title"}
_KNOWN_BLOCKS = {"text", "tool_use", "tool_result", "thinking", "redacted_thinking", "image"}
_QUESTION_TOOL, _PLAN_TOOL = "AskUserQuestion", "ExitPlanMode"
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\b")
_IN_BACKGROUND = "Command running in background"
_DENIED = "Permission to use "  # by a rule of the person's
_TOOL_LOADED = "Tool loaded."  # beside the result of a search for tools


def recognises(head: bytes) -> bool:
    record = first_record(head)
    kind = text_at(record, "type")
    if kind in _BOOKKEEPING:
        return any(key in record for key in ("sessionId", "leafUuid", "snapshot"))
    is_turn = kind in ("user", "assistant") and "content" in record_at(record, "message")
    return is_turn or {"parentUuid", "sessionId"} <= record.keys()


def read(path: Path) -> Iterator[Session]:
    chat = _Chat()
    records = chat.read(path)
    yield chat.session(path)
    records.check_complete()


def read_on(path: Path, earlier: bytes, rest: bytes, offset: int) -> Session | None:
    """The turns in parts of a file. None if `rest` refers to a record that may be missing."""
    chat = _Chat()
    chat.read(path, earlier, offset=None)
    chat.dialogue.called.clear()
    chat.refers_back = False
    chat.read(path, rest, offset).check_complete()
    return None if chat.refers_back else chat.session(path)


class _Chat:
    """A chat that is being read, record by record."""

    def __init__(self) -> None:
        self.dialogue = Dialogue()
        self._queue = Queue(lambda text: self._ask([text], recovered=True))
        self._folder = ""
        self._session_ids: dict[str, None] = {}
        self._titles: dict[str, str] = {}  # by the kind of title, or by the message it describes
        self._record_ids: set[int] = set()  # as hashes, which are small
        self._said: set[int] = set()
        self._proposals: dict[str, tuple[str, str]] = {}  # a call's id -> its tool and its plan
        self.refers_back = False  # whether a record has, to one before those that are being read
        self._latest = ""  # of the times of all turns so far
        self._fresh_start: Draft | None = None  # the record in hand began it, and did no more

    def read(self, path: Path, content: bytes | None = None, offset: int | None = 0) -> Records:
        """Take the file's records, or those in a part of it that starts at `offset`."""
        records = Records(path, skim=partial(skim, self.dialogue), content=content)
        first = ""
        for record in records:
            if record.get("isSidechain") is True:
                continue
            self._fresh_start = None
            self.take(record)
            if record.get("type") in ("user", "assistant"):
                time = text_at(record, "timestamp")
                first = first or time
                self.refers_back |= time < first  # a repeat has the time of its original
                if self._fresh_start and time > self._latest and offset is not None:
                    self._note_start(self._fresh_start, records.offset(), offset)
                self._latest = max(self._latest, time)
        return records

    def _note_start(self, draft: Draft, start: int | None, offset: int) -> None:
        # An old version's title counts only if the message that it names is in the file.
        if start is not None and self._titles.keys() <= _TITLES:
            draft.notes.append(Note(OFFSET, str(offset + start)))

    def session(self, path: Path) -> Session:
        self._queue.flush()
        # A resumed chat may open with records of the one before it.
        known = [each for each in self._session_ids if each] or [path.stem]
        session_id = path.stem if path.stem in known else known[-1]
        # An old version's title often describes a chat in another file.
        own = [title for leaf, title in self._titles.items() if hash(leaf) in self._record_ids]
        title = (
            self._titles.get("custom-title") or self._titles.get("ai-title") or "".join(own[-1:])
        )
        return self.dialogue.session(NAME, session_id)._replace(title=title, folder=self._folder)

    def take(self, record: Record) -> None:
        kind = text_at(record, "type")
        if record_id := text_at(record, "uuid"):
            self._record_ids.add(hash(record_id))
        if kind in ("assistant", "user"):
            self._take_turn(kind, record)
        elif kind == "attachment":
            self._take_attachment(record)
        elif kind == "queue-operation":
            self._queue.apply(record)
        elif title := text_at(record, "customTitle") or text_at(record, "aiTitle"):
            self._titles[kind] = title
        elif kind == "summary":
            self.refers_back = True
            self._titles[text_at(record, "leafUuid")] = text_at(record, "summary")
        elif kind == "pr-link":
            self.dialogue.note("pull-request", text_at(record, "prUrl"))
        elif kind not in _BOOKKEEPING and (record_id or "message" in record):
            self.dialogue.cannot_read(record)

    def _take_turn(self, kind: str, record: Record) -> None:
        self.dialogue.time = record.get("timestamp")
        self.dialogue.folder = text_at(record, "cwd") or self.dialogue.folder
        if kind == "user" or not self._folder:
            self._locate(record)
        blocks = blocks_at(record, "message", "content")
        if not blocks or text_at(blocks[0], "type") not in _KNOWN_BLOCKS:
            self.dialogue.cannot_read(record)
        if kind == "assistant":
            self._take_reply(record, blocks)
        elif not record.get("isMeta") and _is_from_person(record):
            self._take_input(record, blocks)

    def _locate(self, record: Record) -> None:
        self._folder = self._folder or text_at(record, "cwd")
        self._session_ids[text_at(record, "sessionId")] = None
        self.dialogue.time = record.get("timestamp")
        is_sdk = text_at(record, "entrypoint").startswith("sdk-")
        self.dialogue.is_scripted = is_sdk and text_at(record, "origin", "kind") != "human"
        branch = text_at(record, "gitBranch")
        self.dialogue.branch = "" if branch == "HEAD" else branch

    def _is_repeat(self, record: Record, text: str) -> bool:
        """Whether this was read before: some versions repeat records after a compaction."""
        said = hash((record_id := text_at(record, "uuid"), text))
        is_repeat = said in self._said and bool(record_id)
        self._said.add(said)
        return is_repeat

    def _take_reply(self, record: Record, blocks: list[Record]) -> None:
        if record.get("isApiErrorMessage") is True:
            self.dialogue.interrupt()
            return
        if text_at(record, "message", "model") == "<synthetic>":
            return
        self._queue.flush()
        for block in blocks:
            kind = text_at(block, "type")
            if kind.endswith("tool_use"):
                self._take_call(record, block)
            elif kind == "text":
                text = text_at(block, "text")
                if text != "(no content)" and not self._is_repeat(record, text):
                    self.dialogue.say(text)

    def _take_call(self, record: Record, block: Record) -> None:
        tool, call_id, arguments = text_at(block, "name"), text_at(block, "id"), block.get("input")
        if call_id and self._is_repeat(record, call_id):
            self.dialogue.call()
            return
        self.dialogue.call(tool, arguments, call_id)
        if tool in (_QUESTION_TOOL, _PLAN_TOOL):
            self._proposals[call_id] = tool, text_at(arguments, "plan")
            self.dialogue.awaited.add(call_id)

    def _take_attachment(self, record: Record) -> None:
        attachment = record_at(record, "attachment")
        if attachment.get("type") == "queued_command":
            text = prose_at(attachment, "prompt")
            self._queue.attached(text)
            is_typed = attachment.get("commandMode") in ("prompt", None) and _is_from_person(
                attachment
            )
            if is_typed and not attachment.get("isMeta") and not self._is_repeat(record, text):
                self._locate(record)
                self._ask([text], text_at(record, "uuid"))

    def _take_input(self, record: Record, blocks: list[Record]) -> None:
        record_id = text_at(record, "uuid")
        texts = [text_at(block, "text") for block in blocks if block.get("type") == "text"]
        whole = "\n\n".join(texts)
        if whole and self._is_repeat(record, whole):
            return
        results = [block for block in blocks if block.get("type") == "tool_result"]
        if record.get("isCompactSummary") or (prompts.is_summary(whole) and "origin" not in record):
            if self.dialogue.is_empty():
                self.dialogue.begin("", record_id)
            self.dialogue.withdraw_command()
            self.dialogue.compact(prompts.summary_in(whole))
            return
        if whole:
            (self._queue.recorded if results else self._queue.prompted)(whole)
        plan, remark = prompts.plan_in(whole)
        if plan := text_at(record, "planContent") or plan:
            texts = [remark]
        for block in results:
            reason, approved = self._take_result(record, block)
            texts, plan = [reason, *texts], approved or plan
        is_hosts = record.get("promptSource") == "system" or (results and whole == _TOOL_LOADED)
        if is_hosts:
            self.dialogue.host_turn(prompts.prompt_in(whole).text, record_id)
        draft = None if is_hosts or not any(texts) else self._ask(texts, record_id)
        if draft and not results:
            self.dialogue.stop_waiting()
            if draft.start.id and not draft.needs_answer and self._queue.is_empty():
                self._fresh_start = draft
        if plan:
            if not draft:
                self.dialogue.begin("", record_id)
            self.dialogue.note("plan", plan)

    def _take_result(self, record: Record, block: Record) -> tuple[str, str]:
        """The reason for which the person refused the tool, and the plan that they approved."""
        call_id, output = text_at(block, "tool_use_id"), prose_at(block, "content")
        self.refers_back |= call_id not in self.dialogue.called
        is_refused = output.startswith(prompts.REFUSALS)
        failed = is_refused or block.get("is_error") is True
        if output.startswith(_IN_BACKGROUND):
            self.dialogue.leave(call_id)
        status = _EXIT_CODE.match(output) if failed else None
        self.dialogue.result(
            call_id,
            output[status.end() :] if status else output,
            failed=failed,
            exit_code=int(status[1]) if status else 0,
            refused=is_refused or (failed and output.startswith(_DENIED)),
        )
        tool, plan = self._proposals.pop(call_id, ("", ""))
        details = record_at(record, "toolUseResult")
        if tool == _QUESTION_TOOL or "answers" in details:
            answers = _answers(details) or prompts.answers_in(output)
            if answers and not self._is_repeat(record, call_id):
                self.dialogue.choose(answers, text_at(record, "uuid"))
        reason = prompts.own_words_in(text_at(record, "userFeedback") or prompts.reason_in(output))
        plan = text_at(details, "plan") or plan if tool == _PLAN_TOOL and not failed else ""
        return ("", "") if (reason or plan) and self._is_repeat(record, call_id) else (reason, plan)

    def _ask(
        self, texts: list[str], record_id: str = "", *, recovered: bool = False
    ) -> Draft | None:
        """Begin an exchange with what the person wrote in these texts, if anything."""
        if any(map(prompts.is_interruption, texts)):
            self.dialogue.interrupt()
        if any(text.startswith("<local-command-std") for text in texts):
            self.dialogue.withdraw_command()
        written = [prompt for prompt in map(prompts.prompt_in, texts) if prompt.text.strip()]
        whole = "\n\n".join(prompt.text for prompt in written)
        if not (own := [prompt for prompt in written if not prompts.is_event(prompt)]):
            self.dialogue.host_turn(whole, record_id)
            return None
        draft = self.dialogue.ask(
            "\n\n".join(prompt.text for prompt in own),
            record_id,
            needs_answer=all(prompt.is_bare_command for prompt in own),
            recovered=recovered,
        )
        if own != written:
            self.dialogue.discard(whole)
        if any(prompt.typed is not None for prompt in own):
            typed = (prompt.text if prompt.typed is None else prompt.typed for prompt in own)
            self.dialogue.note("typed", "\n".join(typed))
        return draft


def _is_from_person(record: Record) -> bool:
    return text_at(record, "origin", "kind") in ("", "human")


def _answers(details: Record) -> list[tuple[str, str]]:
    return [
        (question, words_of([answer, text_at(details, "annotations", question, "notes")]))
        for question, answer in record_at(details, "answers").items()
    ]
