"""A chat's state: saved whole, or as a log of changes that has to be replayed."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from pipeline.hosts.reading.fields import Record, list_at, record_at
from pipeline.hosts.vscode.calls import results_in

_SNAPSHOT, _SET, _APPEND, _REMOVE = range(4)
_LEADS_TO_BULK = ("requests", "result", "metadata", "response")
_BULK = (
    *("inputState", "variableData", "renderedUserMessage", "renderedGlobalContext"),
    *("codeBlocks", "edits", "resultDetails", "contentReferences"),
)


def is_state(record: Record) -> bool:
    """Other programs' files have `requests` too, but not VS Code's names beside or in them."""
    requests = record.get("requests")
    if not isinstance(requests, list):
        return False
    names = ("responderUsername", "requesterUsername", "creationDate", "sessionId")
    return any(name in record for name in names) or any(
        isinstance(request, dict) and {"message", "response"} <= request.keys()
        for request in requests
    )


def is_change(record: Record) -> bool:
    if record.get("kind") == _SNAPSHOT:
        return any(key in record_at(record, "v") for key in ("requests", "sessionId"))
    return isinstance(record.get("kind"), int) and list_at(record, "k")[:1] == ["requests"]


def replay(records: Iterable[Record]) -> tuple[Record, bool]:
    """The chat, and whether the records held the snapshot that it starts from."""
    state: Record = {}
    has_start = False
    for record in records:
        if is_state(record):
            state, has_start = record, True
        elif is_change(record) and record["kind"] == _SNAPSHOT:
            state, has_start = _without_bulk(record["v"]), True
        elif path := list_at(record, "k"):
            # A change to something that is not there follows a damaged line.
            with suppress(LookupError, TypeError, AttributeError):
                _change(state, path, record)
    return state, has_start


def _change(state: Record, path: list[Any], change: Record) -> None:
    *steps, last = path
    parent: Any = state
    for step in steps:
        parent = parent.setdefault(step, {}) if isinstance(step, str) else parent[step]
    kind, value = change.get("kind"), _without_bulk(change.get("v"))
    if kind == _APPEND:
        present = parent.get(last) if isinstance(parent, dict) else parent[last]
        items = parent[last] = present if isinstance(present, list) else []
        if type(length := change.get("i")) is int and length >= 0:
            del items[length:]
        items.extend(value if isinstance(value, list) else ())
    elif kind in (_SET, _REMOVE):
        if isinstance(parent, list) and last == len(parent):
            parent.append(None)
        parent[last] = value if kind == _SET else None


def _without_bulk(value: Any, depth: int = 7) -> Any:
    """Files and tool output are most of a log, and need not be held while it is replayed."""
    if depth and isinstance(value, list):
        for item in value:
            _without_bulk(item, depth - 1)
    elif depth and isinstance(value, dict):
        for key in value.keys() & _BULK:
            del value[key]
        if "toolCallResults" in value:
            value["toolCallResults"] = results_in(value)
        for key in value.keys() & _LEADS_TO_BULK:
            _without_bulk(value[key], depth - 1)
    return value
