"""The Copilot CLI's chats: a log of events, and a description beside it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pipeline.base.errors import UserError
from pipeline.base.text import read_users_text
from pipeline.hosts import copilot_cli
from pipeline.hosts.copilot.events import Events, is_event, is_from_vscode
from pipeline.hosts.copilot.prompts import plain_title
from pipeline.hosts.reading.fields import text_at
from pipeline.hosts.reading.records import Records, first_record
from pipeline.model.session import Session


def recognises(head: bytes) -> bool:
    return is_event(record := first_record(head)) and not is_from_vscode(record)


def read(path: Path) -> Iterator[Session]:
    events = Events()
    records = Records(path, skim=events.is_noise)
    for record in records:
        events.take(record)
    named = path.parent.name if path.name == "events.jsonl" else path.stem
    session_id = text_at(events.start, "data", "sessionId") or named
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
    name = plain_title(text_at(described, "name") or text_at(described, "summary"))
    start = " ".join(name.split()).rstrip(".…")
    prompts = (" ".join(exchange.prompt.split()) for exchange in session.exchanges[:3])
    is_default = any(prompt.startswith(start) for prompt in prompts)
    return (
        "" if is_default and text_at(described, "user_named") != "true" else name or session.title
    )
