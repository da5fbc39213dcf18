"""Values from a host's records. Any may be missing or of the wrong type, and is then empty."""

from typing import Any

Record = dict[str, Any]


def value_at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: object, *keys: str) -> str:
    for key in keys:  # not through `value_at`: a reader spends much of its time here
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""


def number_at(value: object, *keys: str) -> int:
    """Such as an exit code. One that no system has is taken for 1."""
    found = value_at(value, *keys)
    return (found if abs(found) < 2**32 else 1) if type(found) is int else 0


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
    if isinstance(found, list) and len(found) == 1 and isinstance(found[0], dict):
        return found
    items = found if isinstance(found, list) else [found]
    return [
        {"type": "text", "text": item} if isinstance(item, str) else item
        for item in items
        if isinstance(item, str | dict)
    ]


def prose_at(value: object, *keys: str) -> str:
    """The texts of a message's blocks, as one."""
    return "\n\n".join(filter(None, (text_at(block, "text") for block in blocks_at(value, *keys))))


def words_of(answer: object, depth: int = 3) -> str:
    """The answer to a question as one text, though it may be a list or a form's fields."""
    if isinstance(answer, dict | list):
        parts = answer.values() if isinstance(answer, dict) else answer
        return ", ".join(filter(None, (words_of(part, depth - 1) for part in parts if depth)))
    return answer if isinstance(answer, str) else ""
