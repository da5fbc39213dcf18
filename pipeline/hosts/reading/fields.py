"""Values from a host's records. Any may be missing or of the wrong type, and is then empty."""

from typing import Any

Record = dict[str, Any]


def value_at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: object, *keys: str) -> str:
    found = value_at(value, *keys)
    return found if isinstance(found, str) else ""


def record_at(value: object, *keys: str) -> Record:
    found = value_at(value, *keys)
    return found if isinstance(found, dict) else {}


def list_at(value: object, *keys: str) -> list[Any]:
    found = value_at(value, *keys)
    return found if isinstance(found, list) else []


def records_at(value: object, *keys: str) -> list[Record]:
    return [item for item in list_at(value, *keys) if isinstance(item, dict)]


def blocks_at(value: object, *keys: str) -> list[Record]:
    """A message's content as a list of blocks, though it may be a bare text or a bare block."""
    found = value_at(value, *keys)
    items = found if isinstance(found, list) else [found]
    return [
        {"type": "text", "text": item} if isinstance(item, str) else item
        for item in items
        if isinstance(item, str | dict)
    ]
