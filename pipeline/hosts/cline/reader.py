"""Cline's chats. Each has a folder, with its messages, a manifest and its latest compaction."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pipeline.base import times
from pipeline.base.errors import UserError
from pipeline.hosts import cline
from pipeline.hosts.cline.messages import Conversation
from pipeline.hosts.reading.fields import Record, record_at, records_at, text_at
from pipeline.hosts.reading.opening import MEBIBYTE, opened, stem_of
from pipeline.hosts.reading.records import Records, first_record, parse
from pipeline.model.session import Session, session_key

_LIMIT = 512 * MEBIBYTE  # a chat is one record, with its images in it
_START = re.compile(rb'\s*\{\s*"version":\s*\d+,\s*"updated_at":')
_END_OF_A_MESSAGE = b"\n    }"
_FOLDER_IN_SYSTEM_TEXT = re.compile(r"(?m)^(?:\d+\. )?Working Directory: (.+)$")
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:")


def recognises(head: bytes) -> bool:
    record = first_record(head)
    if not record:
        return bool(_START.match(head))
    return _has_messages(record) or _is_manifest(record)


def read(path: Path) -> Iterator[Session]:
    document = _document(path)
    is_subagents = text_at(document, "agent") not in ("", "lead")
    if is_subagents or "source_message_count" in document or not _has_messages(document):
        return  # the manifest and the compaction are read with the messages
    name = stem_of(path).removesuffix(".messages")
    manifest = _beside(path, f"{name}.json")
    about, chat = record_at(manifest, "metadata"), Conversation()
    chat.dialogue.folder = _folder(manifest, text_at(document, "system_prompt"))
    chat.dialogue.branch = text_at(about, "git", "branch")
    compaction = _beside(path, f"{name}.compaction.json")
    for count, message in enumerate(records_at(document, "messages"), start=1):
        chat.dialogue.original = _original(record_at(about, "importedFrom"), message)
        chat.take(message)
        if count == compaction.get("source_message_count"):
            for kept in records_at(compaction, "messages"):
                chat.dialogue.compact(text_at(kept, "metadata", "summary"))
    session = chat.dialogue.session(cline.NAME, text_at(document, "sessionId") or name)
    # Until the person names a chat, its title is the start of their first prompt.
    title, first = text_at(about, "title"), "".join(each.prompt for each in session.exchanges[:1])
    is_named = not " ".join(first.split()).startswith(" ".join(title.rstrip(".…").split()))
    yield session._replace(title=title if is_named else "", folder=chat.dialogue.folder)


def _has_messages(record: Record) -> bool:
    return {"version", "updated_at", "messages"} <= record.keys()


def _is_manifest(record: Record) -> bool:
    return {"version", "session_id", "workspace_root", "enable_tools"} <= record.keys()


def _document(path: Path) -> Record:
    """Cline writes it over in place, so it may end anywhere. Its whole messages are read then."""
    records = Records(path, limit=_LIMIT)
    if whole := next((each for each in records if _has_messages(each) or _is_manifest(each)), None):
        return whole
    records.check_complete()
    with opened(path) as file:
        start = file.read(_LIMIT).rpartition(_END_OF_A_MESSAGE)[0]
    if not (document := parse(start + b"}]}")):
        raise UserError("this Cline chat is cut short or damaged. If Cline is saving it, run again")
    return document


def _beside(path: Path, name: str) -> Record:
    with suppress(OSError, UserError):
        if (file := path.with_name(name)).is_file() and file != path:
            return next(iter(Records(file)), {})
    return {}


def _folder(manifest: Record, system_text: str) -> str:
    """`--cwd` is recorded as it was typed, which may be relative."""
    named = [text_at(manifest, "cwd"), text_at(manifest, "workspace_root")]
    named += _FOLDER_IN_SYSTEM_TEXT.findall(system_text)[:1]
    return next(filter(_ABSOLUTE.match, named), "")


def _original(source: Record, message: Record) -> str:
    """The key of the other assistant's chat that Cline imported this message from, if it did."""
    if not source or times.normalise(message.get("ts")) > text_at(source, "importedAt"):
        return ""
    return session_key(text_at(source, "tool"), text_at(source, "sourceSessionId"))
