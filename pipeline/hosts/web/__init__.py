"""The exports of ChatGPT and claude.ai, as downloaded or unpacked. They are only ever imported."""

import re
from collections.abc import Iterator
from pathlib import Path

from pipeline.model.session import Session

NAME = "web"
CONVERSATIONS = r"conversations(?:[-_ ]\(?\d+\)?)?\.json"  # the files of an export that hold chats


def recognises(head: bytes) -> bool:
    is_export = re.match(rb'(?s)\s*\[\s*\{.*?"(?:mapping|chat_messages)"\s*:', head)
    return head.startswith(b"PK\x03\x04") or is_export is not None


def read(path: Path) -> Iterator[Session]:
    from pipeline.hosts.web import chatgpt, claude_ai
    from pipeline.hosts.web.export import conversations_in

    for conversation in conversations_in(path):
        yield (chatgpt if "mapping" in conversation else claude_ai).session_of(conversation)
