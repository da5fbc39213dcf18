"""The chats in Cursor's editor database. It holds login tokens too: only chat keys are read."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from pipeline.base import times
from pipeline.base.errors import UserError
from pipeline.base.text import encodable
from pipeline.hosts import editors
from pipeline.hosts.cursor import NAME
from pipeline.hosts.cursor.prompts import take_prompt
from pipeline.hosts.reading.databases import SQLITE_MARK, connect
from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import Record, number_at, record_at, records_at, text_at
from pipeline.hosts.reading.records import parse
from pipeline.hosts.reading.tools import as_arguments
from pipeline.model.session import Session

_PERSON, _ASSISTANT = 1, 2
_CHAT_KEYS = "SELECT key FROM cursorDiskKV WHERE key > 'composerData:' AND key < 'composerData;'"
_VALUE = "SELECT CAST(value AS BLOB) FROM cursorDiskKV WHERE key = ?"
_WORKSPACE_CHATS = "SELECT CAST(value AS BLOB) FROM ItemTable WHERE key = 'composer.composerData'"


def recognises(head: bytes) -> bool:
    return head.startswith(SQLITE_MARK) and b"cursorDiskKV" in head


def read(path: Path) -> Iterator[Session]:
    try:
        with closing(connect(path)) as database:
            keys = [key for (key,) in database.execute(_CHAT_KEYS)]
            folders = _folders(path.absolute().parent.parent / "workspaceStorage") if keys else {}
            for key in keys:
                chat_id, chat = key.partition(":")[2], _record(database.execute(_VALUE, [key]))
                if not (chat.get("subagentInfo") or chat_id.startswith("task-")):
                    yield _session(database, chat_id, chat, folders.get(chat_id, ""))
    except sqlite3.Error as error:
        raise UserError(
            f"Cursor's database could not be read ({error}). Close Cursor and run again"
        ) from None


def _record(rows: sqlite3.Cursor) -> Record:
    return next((parse(value) or {} for (value,) in rows.fetchall() if value), {})


def _folders(storage: Path) -> dict[str, str]:
    """Each workspace's own database lists its chats."""
    folders = {}
    for path in storage.glob("*/state.vscdb"):
        with suppress(sqlite3.Error), closing(connect(path)) as database:
            folder = editors.workspace_folder(path.parent)
            for chat in records_at(_record(database.execute(_WORKSPACE_CHATS)), "allComposers"):
                folders[text_at(chat, "composerId")] = folder
    return folders


def _session(database: sqlite3.Connection, chat_id: str, chat: Record, folder: str) -> Session:
    dialogue = Dialogue()
    dialogue.branch = text_at(chat, "createdOnBranch")
    for header in records_at(chat, "fullConversationHeadersOnly") or records_at(
        chat, "conversation"
    ):
        key = encodable(f"bubbleId:{chat_id}:{text_at(header, 'bubbleId')}")
        bubble = header | _record(database.execute(_VALUE, [key]))
        folder = folder or _folder_in(bubble)
        _take(dialogue, bubble)
    session = dialogue.session(NAME, chat_id)
    uri = record_at(chat, "workspaceIdentifier", "uri")
    return session._replace(
        title=text_at(chat, "name"),
        started=session.started or times.normalise(chat.get("createdAt")),
        updated=session.updated or times.normalise(chat.get("lastUpdatedAt")),
        folder=editors.without_slash_before_drive(text_at(uri, "path"))
        or text_at(uri, "fsPath")
        or folder,
    )


def _folder_in(bubble: Record) -> str:
    uris = bubble.get("workspaceUris")
    return editors.path_of(text_at(uris[0])) if isinstance(uris, list) and uris else ""


def _take(dialogue: Dialogue, bubble: Record) -> None:
    dialogue.time = bubble.get("createdAt")
    if bubble.get("type") == _PERSON and not bubble.get("isSimulatedMsg"):
        take_prompt(dialogue, text_at(bubble, "text"), text_at(bubble, "bubbleId"))
    elif bubble.get("type") == _ASSISTANT and not bubble.get("isThought"):
        dialogue.say(text_at(bubble, "text"))
        if text_at(bubble, "toolFormerData", "name"):
            _take_call(dialogue, record_at(bubble, "toolFormerData"))


def _take_call(dialogue: Dialogue, call: Record) -> None:
    result = as_arguments(call.get("result"))
    states = (
        call.get("status"),
        call.get("userDecision"),
        text_at(call, "additionalData", "status"),
    )
    dialogue.call(text_at(call, "name"), call.get("rawArgs") or call.get("params"), "call")
    dialogue.result(
        "call",
        text_at(result, "output"),
        failed="error" in states or "cancelled" in states,
        exit_code=number_at(result, "exitCodeV2") or number_at(result, "exitCode"),
        refused="rejected" in states or bool(result.get("rejected")),
    )
