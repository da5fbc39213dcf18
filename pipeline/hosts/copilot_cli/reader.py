"""Copilot's event logs. VS Code's transcripts have the same form, and are read here too."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pipeline.base.errors import UserError
from pipeline.base.text import read_users_text
from pipeline.hosts import copilot_cli, vscode
from pipeline.hosts.copilot_cli.events import Events
from pipeline.hosts.reading.fields import Record, record_at, text_at
from pipeline.hosts.reading.records import Records, first_record
from pipeline.hosts.vscode.storage import folder_of, is_in_storage
from pipeline.model.session import Session

_EVENT_TYPE = re.compile(r"session\.(?:start|resume)|user\.message|assistant\.(?:message|turn_\w+)")


def recognises(head: bytes) -> bool:
    return is_event(record := first_record(head)) and not is_from_vscode(record)


def is_event(record: Record) -> bool:
    return bool(_EVENT_TYPE.fullmatch(text_at(record, "type"))) and "data" in record


def is_from_vscode(event: Record) -> bool:
    return "vscodeVersion" in record_at(event, "data")


def read(path: Path) -> Iterator[Session]:
    events = Events()
    records = Records(path, skim=events.is_noise)
    for record in records:
        events.take(record)
    named = path.parent.name if path.name == "events.jsonl" else path.stem
    session_id = text_at(events.start, "data", "sessionId") or named
    if is_from_vscode(events.start) or is_in_storage(path):
        session = events.session(vscode.NAME, session_id)
        yield session._replace(folder=folder_of(path) or session.folder)
    else:
        session, described = events.session(copilot_cli.NAME, session_id), _description(path)
        yield session._replace(
            title=_title(described, session), folder=session.folder or text_at(described, "cwd")
        )
    records.check_complete()


def _description(path: Path) -> object:
    beside = path.with_name("workspace.yaml")
    if path.name != "events.jsonl" or not beside.is_file():
        return None
    import yaml

    with suppress(OSError, UserError, yaml.YAMLError, RecursionError):
        # This loader makes only texts, so a name like `2024` or `no` stays one.
        return yaml.load(read_users_text(beside), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    return None


def _title(described: object, session: Session) -> str:
    """The default name is the first prompt, cut short: that could leave half of a secret."""
    name = text_at(described, "name") or text_at(described, "summary")
    start = " ".join(name.split()).rstrip(".…")
    prompts = (" ".join(exchange.prompt.split()) for exchange in session.exchanges[:3])
    is_default = any(prompt.startswith(start) for prompt in prompts)
    return (
        "" if is_default and text_at(described, "user_named") != "true" else name or session.title
    )
