"""A small made-up history, written as the hosts would write it."""

import json
import secrets
import uuid
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any, NamedTuple

from pipeline import folders
from pipeline.files import read_users_text, write_private
from pipeline.schema import parse_yaml

Record = dict[str, Any]


class Demo(NamedTuple):
    repository: Path
    transcripts: Path
    question: str
    chat_with_a_secret: str


def write_history(scratch: Path) -> Demo:
    source = folders.bundled("configs", "demo", "history.yaml")
    token = "ghp_" + secrets.token_hex(18)
    history = parse_yaml(read_users_text(source).replace("{key}", token), source=source)
    repository, transcripts, leaky = scratch / "shop", scratch / "transcripts", ""
    write_private(repository / ".git" / "HEAD", f"ref: refs/heads/{history['chats'][-1]['branch']}")
    for chat in history["chats"]:
        session_id = str(uuid.uuid4())
        shape = _claude_code if chat["host"] == "claude-code" else _copilot_cli
        start = datetime.now(timezone.utc) - timedelta(days=chat["days_ago"])
        lines = "".join(
            json.dumps(record | {"timestamp": (start + timedelta(minutes=n)).isoformat()}) + "\n"
            for n, record in enumerate(shape(chat, session_id, str(repository)))
        )
        write_private(transcripts / f"{session_id}.jsonl", lines)
        leaky = session_id if token in lines else leaky
    return Demo(repository, transcripts, history["question"], leaky)


def _messages(chat: Record) -> Iterator[tuple[str, str]]:
    for exchange in chat["exchanges"]:
        yield from (("user", exchange["prompt"]), ("assistant", exchange["answer"]))


def _claude_code(chat: Record, session_id: str, folder: str) -> Iterator[Record]:
    for role, text in _messages(chat):
        yield {
            "type": role,
            "uuid": str(uuid.uuid4()),
            "parentUuid": None,
            "sessionId": session_id,
            "cwd": folder,
            "gitBranch": chat["branch"],
            "message": {"role": role, "content": [{"type": "text", "text": text}]},
        }


def _copilot_cli(chat: Record, session_id: str, folder: str) -> Iterator[Record]:
    context = {"cwd": folder, "gitRoot": folder, "branch": chat["branch"]}
    start = {"sessionId": session_id, "producer": "copilot-agent", "context": context}
    yield {"type": "session.start", "id": str(uuid.uuid4()), "data": start}
    for role, text in _messages(chat):
        yield {"type": f"{role}.message", "id": str(uuid.uuid4()), "data": {"content": text}}
