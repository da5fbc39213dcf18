"""One row of any of claude-mem's schemas, as an exchange."""

import json
from contextlib import suppress

from pipeline.base import times
from pipeline.hosts.reading.wrappers import without_injected
from pipeline.ingest.claude_mem.database import Row
from pipeline.model.session import Exchange, Mark, Note

LONGEST_PROMPT = 4000  # claude-mem cuts them here
BODIES = ("subtitle", "narrative", "text", "content")
LABELLED = (
    *("investigated", "learned", "completed", "next_steps", "notes", "facts", "concepts"),
    *("keywords", "files_read", "files_modified", "files_edited", "files_touched", "type"),
    "metadata",
)


def exchange_of(table: str, row: Row) -> Exchange | None:
    """None for a row with no text."""
    time = time_of(row)
    if table in ("user_prompts", "sdk_sessions"):
        # Without an id, so that it meets the same prompt from the transcript by its text.
        prompt = _text(row.get("prompt_text") or row.get("user_prompt"))
        is_cut = len(prompt.encode("utf-16")) // 2 >= LONGEST_PROMPT
        if not (prompt := without_injected(prompt)).strip():
            return None
        return Exchange(prompt, time=time, marks=("cut",) if is_cut else ())
    title = " ".join(_text(row.get("title") or row.get("request")).split())
    lines = [title, *(_text(row.get(column)) for column in BODIES)]
    lines += [_labelled(column, row.get(column)) for column in LABELLED]
    lines = [line for line in lines if line.strip()]
    if all(line.startswith("Type: ") for line in lines):
        return None
    edited = (_items(row.get(column)) for column in ("files_modified", "files_edited"))
    marks: tuple[Mark, ...] = (
        ("sensitive",) if _text(row.get("type")).lower() == "sensitive" else ()
    )
    row_id, prompt_number = row.get("id", row["rowid"]), row.get("prompt_number") or 0
    return Exchange(
        "",
        time=time,
        id=f"{id_prefix(table)}{row_id}:{prompt_number}:{time}",
        files=tuple(file for files in edited for file in files),
        notes=(Note("observation", without_injected("\n".join(lines))),),
        marks=marks,
    )


def id_prefix(table: str) -> str:
    return f"claude-mem:{table}:"


def time_of(row: Row) -> str:
    columns = ("created_at_epoch", "created_at", "started_at_epoch", "started_at")
    return next(filter(None, (times.normalise(row.get(column)) for column in columns)), "")


def _labelled(column: str, value: object) -> str:
    label, items = column.replace("_", " ").capitalize(), _items(value)
    if column == "facts":
        return "\n".join(f"- {item}" for item in items)
    return f"{label}: {', '.join(items)}" if items else ""


def _items(value: object) -> list[str]:
    """A JSON list's items; any other text is one item."""
    text = _text(value)
    with suppress(ValueError, RecursionError):
        parsed = json.loads(text)
        if isinstance(parsed, list):
            return [each if isinstance(each, str) else json.dumps(each) for each in parsed if each]
        if not parsed:
            return []
    return [text] if text.strip() else []


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value or "")
