"""The chats in the database of opencode, or of a fork of it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipeline.hosts.opencode.tables import FIRST, SECOND, Generation, Message, messages
from pipeline.hosts.reading.databases import Database
from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import (
    Record,
    blocks_at,
    list_at,
    record_at,
    records_at,
    text_at,
    words_of,
)
from pipeline.model.session import Session

_UNTITLED = re.compile(r"New session - \d{4}-\S+Z(?: \(fork #\d+\))?")
_REFUSAL = re.compile(
    r"The user (?:rejected permission|has specified a rule|dismissed)"
    r"(?:.*? with the following feedback: (?P<reason>.*))?",
    re.DOTALL,
)
_BY_THE_HOST = (
    *("synthetic", "system", "skill"),
    *("agent-switched", "model-switched", "location-switched"),
)


class Reader(NamedTuple):
    host: str
    database: Database
    generations: list[Generation]  # the newest first

    @classmethod
    def of(cls, host: str, database: Database) -> "Reader | None":
        generations = [each for each in (SECOND, FIRST) if each.is_in(database)]
        # Other programs have tables called `session` and `message` too.
        is_known = SECOND in generations or (generations and FIRST.parts in database.tables)
        return cls(host, database, generations) if is_known else None

    def stamps(self, only: str = "") -> dict[str, str]:
        found: dict[str, str] = {}
        for generation in self.generations:
            for chat_id, stamp in generation.stamps(self.database, only):
                found[chat_id] = f"{found.get(chat_id, '')} {stamp}"
        return found

    def read(self, chat_id: str) -> Session:
        headers = {each: row for each in self.generations if (row := self._header(each, chat_id))}
        title, folder, start = next(iter(headers.values()), ("", "", 0))
        dialogue, originals = Dialogue(), None
        dialogue.folder = text_at(folder)
        for message in self._messages(list(headers), chat_id):
            if _is_before(message.time, start):
                if originals is None:
                    originals = next(iter(headers)).originals(self.database, chat_id)
                message = message._replace(id=originals.get(message.time, ""))
            _take(dialogue, message)
        title = "" if _UNTITLED.fullmatch(text_at(title)) else text_at(title)
        return dialogue.session(self.host, chat_id)._replace(title=title, folder=text_at(folder))

    def _header(self, generation: Generation, chat_id: str) -> tuple[object, object, object] | None:
        query = f"SELECT title, directory, time_created FROM {generation.sessions} WHERE id = ?"
        return next(self.database.rows(query, [chat_id]), None)

    def _messages(self, generations: list[Generation], chat_id: str) -> Iterator[Message]:
        """An upgrade copies a chat and leaves its old rows, to which 1.x may still add."""
        seen = set()
        for generation in generations:
            for message in messages(self.database, generation, chat_id):
                is_left_over = generation is not generations[0]
                # Of an old compaction, the copy has the summary under the request's id.
                if not (is_left_over and (message.id in seen or message.kind == "compaction")):
                    seen.add(message.id)
                    yield message


def _is_before(time: object, other: object) -> bool:
    return isinstance(time, int) and isinstance(other, int) and time < other


def _take(dialogue: Dialogue, message: Message) -> None:
    dialogue.time, data = message.time, message.data
    if message.kind == "user" and isinstance(data.get("text"), str):
        dialogue.ask(_unquoted(data["text"]), message.id)
    elif message.kind == "shell":
        dialogue.ask(f"!{text_at(data, 'command')}", message.id)
    elif message.kind == "assistant" and isinstance(data.get("content"), list):
        for item in records_at(data, "content"):
            if item.get("type") == "tool":
                _take_call(dialogue, item)
            elif item.get("type") == "text" and isinstance(item.get("text"), str):
                dialogue.say(item["text"])
            elif item.get("type") == "text":
                dialogue.cannot_read(item)
        if data.get("error"):
            dialogue.interrupt()
    elif message.kind == "compaction":
        if data.get("status") == "completed":
            dialogue.compact(text_at(data, "summary"))
    elif message.kind == "idle":
        if data.get("outcome") in ("failed", "interrupted"):
            dialogue.interrupt()
    elif message.kind not in _BY_THE_HOST:
        dialogue.cannot_read(data)


def _unquoted(prompt: str) -> str:
    """`opencode run` puts an argument that has a space in quotes, and escapes those inside it."""
    inner = prompt[1:-1]
    if prompt[:1] == prompt[-1:] == '"' and " " in inner and '"' not in inner.replace('\\"', ""):
        return inner.replace('\\"', '"')
    return prompt


def _take_call(dialogue: Dialogue, call: Record) -> None:
    call_id, state = text_at(call, "id") or "call", record_at(call, "state")
    arguments = record_at(state, "input")
    if patch := text_at(arguments, "patchText"):
        dialogue.call("apply_patch", patch, call_id)
    else:
        dialogue.call(text_at(call, "name"), arguments, call_id)
    if state.get("status") == "error":
        error = text_at(state, "error", "message")
        refusal = _REFUSAL.match(error)
        is_refused = bool(refusal) or text_at(state, "error", "type") == "permission.rejected"
        dialogue.result(call_id, error, failed=True, refused=is_refused)
        if refusal and refusal["reason"]:
            dialogue.ask(refusal["reason"], call_id)
    elif state.get("status") == "completed":
        # A command that failed or was cut off is `completed` too.
        facts = record_at(state, "metadata")
        code = facts.get("exit", 0)
        failed = code is None or bool(facts.get("signal") or facts.get("timeout"))
        exit_code = code if isinstance(code, int) else 0
        dialogue.result(call_id, _output(state), failed=failed, exit_code=exit_code)
        questions = (text_at(each, "question") for each in list_at(arguments, "questions"))
        answers = map(words_of, list_at(facts, "answers"))
        dialogue.choose(zip(questions, answers, strict=False), call_id)


def _output(state: Record) -> str:
    """Without the line on its exit status that 2.x adds."""
    texts = (text_at(block, "text") for block in blocks_at(state, "content"))
    return "\n".join(text for text in texts if not text.startswith("Exited with code "))
