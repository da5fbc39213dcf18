"""A workspace's storage, and what a hook can learn there that VS Code does not tell it.

A hook has no time to read a chat, so these look for bytes near the end of a file.
"""

import json
import os
from contextlib import suppress
from pathlib import Path

from pipeline.hosts import dialect
from pipeline.hosts.host import Event
from pipeline.hosts.quirks import Payload

_SUMMARY = b'"toolCallRoundId":"'  # only a summary has this key, and a text has no bare quotes
_SUBAGENT = b'"toolName":"runSubagent"'
_CHAT_END = 4 << 20  # bytes; a summary is followed by its request's tool results
_TRANSCRIPT_END = 1 << 17


def storage_of(path: Path) -> Path | None:
    """The `workspaceStorage/<id>` that holds this chat or transcript."""
    for folder in (path.absolute().parent, Path(os.path.realpath(path)).parent):
        if folder.name == "chatSessions":
            return folder.parent
        if folder.parent.name.lower() == "github.copilot-chat":
            return folder.parent.parent
    return None


def chats_beside(transcript: Path) -> list[Path]:
    """The saved chat of a transcript, if it is on this machine."""
    storage = storage_of(transcript)
    names = (f"{transcript.stem}.jsonl", f"{transcript.stem}.json")
    chats = [storage / "chatSessions" / name for name in names] if storage else []
    return [chat for chat in chats if chat != transcript and os.path.isfile(chat)][:1]


def last_reset(event: Event, payload: Payload) -> str:
    """A chat starts again when its first prompt is retried, and a compaction leaves a summary.

    Every hook file is given the same time for one start.
    """
    if event == "SessionStart":
        return str(payload.get("timestamp", ""))[:40]
    transcript = dialect.transcript_named_in(payload) if event == "UserPromptSubmit" else ""
    for chat in chats_beside(Path(transcript)) if transcript else ():
        if (found := (end := _end_of(chat, _CHAT_END)).rfind(_SUMMARY)) >= 0:
            return end[found + len(_SUMMARY) :][:40].partition(b'"')[0].decode(errors="replace")
    return ""


def is_subagents(payload: Payload) -> bool:
    """Its prompt comes with the parent's id, after a call that has the same text and no end."""
    prompt = payload.get("prompt")
    end = _end_of(dialect.transcript_named_in(payload), _TRANSCRIPT_END) if prompt else b""
    for line in end.splitlines() if _SUBAGENT in end else ():
        with suppress(ValueError, LookupError, TypeError):
            if _SUBAGENT in line and (call := json.loads(line)["data"]):
                has_ended = f'"toolCallId":"{call["toolCallId"]}","success"'.encode() in end
                if call["arguments"]["prompt"] == prompt and not has_ended:
                    return True
    return False


def _end_of(path: Path | str, size: int) -> bytes:
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - size, 0))
                return file.read()
    return b""
