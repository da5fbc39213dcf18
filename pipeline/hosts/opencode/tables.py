"""The two generations of opencode's tables. Both give their messages in the shape of 2.x."""

from collections.abc import Iterator
from typing import NamedTuple

from pipeline.hosts.reading.databases import Database
from pipeline.hosts.reading.fields import Record, record_at, text_at
from pipeline.hosts.reading.records import parse

_BY_THE_PERSON = "The following tool was executed by the user"  # stands for a `!` command


class Message(NamedTuple):
    id: str
    time: object
    kind: str
    data: Record


class Generation(NamedTuple):
    """The names of its tables."""

    sessions: str
    messages: str
    parts: str

    def is_in(self, database: Database) -> bool:
        return {self.sessions, self.messages} <= database.tables

    def stamps(self, database: Database, only: str) -> Iterator[tuple[str, str]]:
        """Only a chat's last message grows, so the rest are counted and never opened."""
        last = f"""
            SELECT id FROM {self.messages} WHERE session_id = chat.id
            ORDER BY time_created DESC, id DESC LIMIT 1"""
        parts = f"""
            SELECT count(*) || ' ' || total(time_updated) FROM {self.parts}
            WHERE message_id = ({last})"""
        query = f"""
            SELECT id, time_updated,
                (SELECT count(*) FROM {self.messages} WHERE session_id = chat.id),
                (SELECT time_updated FROM {self.messages} WHERE id = ({last})),
                ({parts if self.parts in database.tables else "NULL"})
            FROM {self.sessions} AS chat
            WHERE parent_id IS NULL {"AND id = :only" if only else ""}"""
        for chat_id, *facts in database.rows(query, {"only": only}):
            if isinstance(chat_id, str):
                yield chat_id, " ".join(map(str, facts))

    def originals(self, database: Database, chat_id: str) -> dict[object, str]:
        """For a fork: by their time, the ids of the messages that it copied under new ones."""
        query = f"""
            SELECT message.time_created, min(message.id)
            FROM {self.messages} AS message JOIN {self.sessions} AS chat ON chat.id = session_id
            WHERE message.time_created >= chat.time_created AND message.time_created IN
                (SELECT time_created FROM {self.messages} WHERE session_id = ?)
            GROUP BY 1"""
        return dict(database.rows(query, [chat_id]))


FIRST = Generation("session", "message", "part")
SECOND = Generation("session_v2", "session_message", "session_part")


def messages(database: Database, generation: Generation, chat_id: str) -> Iterator[Message]:
    return (_of_the_second if generation is SECOND else _of_the_first)(database, chat_id)


def _of_the_second(database: Database, chat_id: str) -> Iterator[Message]:
    query = """
        SELECT id, time_created, type, CAST(data AS BLOB) FROM session_message
        WHERE session_id = ? ORDER BY seq"""
    parts = "SELECT CAST(data AS BLOB) FROM session_part WHERE message_id = ? ORDER BY ordinal"
    for message_id, time, kind, value in database.rows(query, [chat_id]):
        data = _record(value)
        # Until an answer has ended, and for good if the host was killed, its parts lie apart.
        if data.get("content") == [] and SECOND.parts in database.tables:
            data["content"] = [_record(part) for (part,) in database.rows(parts, [message_id])]
        yield Message(str(message_id), time, str(kind), data)


def _of_the_first(database: Database, chat_id: str) -> Iterator[Message]:
    query = """
        SELECT id, time_created, CAST(data AS BLOB) FROM message
        WHERE session_id = ? ORDER BY time_created, id"""
    parts_query = "SELECT CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id"
    is_shell = False
    for message_id, time, value in database.rows(query, [chat_id]):
        data = _record(value)
        parts = [_record(part) for (part,) in database.rows(parts_query, [message_id])]
        kind, content = _upgraded(data, parts, is_shell=is_shell)
        is_shell = kind == "synthetic" and any(p.get("text") == _BY_THE_PERSON for p in parts)
        yield Message(str(message_id), time, kind, content)


def _upgraded(data: Record, parts: list[Record], *, is_shell: bool) -> tuple[str, Record]:
    role = text_at(data, "role")
    own = [part for part in parts if not (part.get("synthetic") or part.get("ignored"))]
    texts = [text_at(part, "text") for part in own if part.get("type") == "text"]
    if role == "user":
        return ("user", {"text": "\n\n".join(texts)}) if texts else ("synthetic", {})
    if data.get("summary") is True:
        status = "completed" if data.get("finish") and not data.get("error") else "running"
        return "compaction", {"summary": "\n\n".join(texts), "status": status}
    if is_shell:
        return "shell", record_at(parts[0], "state", "input") if parts else {}
    content = [_upgraded_call(part) if part.get("type") == "tool" else part for part in own]
    return role, {"content": content, "error": data.get("error")}


def _upgraded_call(part: Record) -> Record:
    state = record_at(part, "state")
    state |= {"content": state.get("output"), "error": {"message": state.get("error")}}
    return {"type": "tool", "id": part.get("callID"), "name": part.get("tool"), "state": state}


def _record(value: bytes | None) -> Record:
    return parse(value or b"") or {}
