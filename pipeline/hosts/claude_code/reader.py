"""Claude Code's transcripts, read in file order: that keeps what a rewind or compaction hid."""

from collections.abc import Iterator
from pathlib import Path

from pipeline.hosts.claude_code import NAME, prompts
from pipeline.hosts.reading.dialogue import Dialogue
from pipeline.hosts.reading.fields import Record, blocks_at, record_at, text_at
from pipeline.hosts.reading.records import Records, first_record
from pipeline.session import Session

_BOOKKEEPING = {
    *("summary", "ai-title", "custom-title", "agent-name", "last-prompt", "queue-operation"),
    *("file-history-snapshot", "mode", "permission-mode", "api-request-route", "pr-link"),
}


def recognises(head: bytes) -> bool:
    record = first_record(head)
    kind = text_at(record, "type")
    if kind in _BOOKKEEPING:
        return any(key in record for key in ("sessionId", "leafUuid", "snapshot"))
    is_turn = kind in ("user", "assistant") and "content" in record_at(record, "message")
    return is_turn or {"parentUuid", "sessionId"} <= record.keys()


def read(path: Path) -> Iterator[Session]:
    chat = _Chat()
    records = Records(path)
    for record in records:
        chat.take(record)
    yield chat.session(path)
    records.check_complete()


class _Chat:
    def __init__(self) -> None:
        self.dialogue = Dialogue()
        self.folder = ""
        self.ids: dict[str, None] = {}

    def take(self, record: Record) -> None:
        kind = text_at(record, "type")
        if record.get("isSidechain") is True or kind not in ("user", "assistant"):
            return
        self.folder = self.folder or text_at(record, "cwd")
        self.ids[text_at(record, "sessionId")] = None
        self.dialogue.time = record.get("timestamp")
        self.dialogue.branch = text_at(record, "gitBranch")
        for block in blocks_at(record, "message", "content"):
            text = text_at(block, "text")
            if kind == "user" and not record.get("isMeta"):
                self.dialogue.ask(prompts.prompt_in(text).text, text_at(record, "uuid"))
            elif block.get("type") == "tool_use":
                self.dialogue.call(text_at(block, "name"), block.get("input"))
            elif kind == "assistant":
                self.dialogue.say(text)

    def session(self, path: Path) -> Session:
        session_id = next(reversed(self.ids), "") or path.stem
        return self.dialogue.session(NAME, session_id)._replace(folder=self.folder)
