"""The tools of the MCP server. Every chat pays for these descriptions: keep them short."""

from typing import Any, NamedTuple

Arguments = dict[str, Any]


class Tool(NamedTuple):
    description: str
    schema: dict[str, Any]
    is_read_only: bool = True


def _fields(required: dict[str, Any], **optional: Any) -> dict[str, Any]:
    return {"type": "object", "properties": required | optional, "required": list(required)}


def _described(description: str, kind: str = "string") -> dict[str, str]:
    return {"type": kind, "description": description}


_TEXT, _INTEGER = {"type": "string"}, {"type": "integer"}
_LEARNING = {"topic": _TEXT, "decision": _TEXT}
_TO_SAVE = _fields(_LEARNING, rationale=_TEXT, replaces=_described("Id of a row it overrules"))
_OWN_COPY = _described("Omit. If given, it is the log and no file is touched.")

TOOLS = {
    "recall": Tool(
        "Search this project's earlier chats and saved learnings. Returns short, dated excerpts.",
        _fields(
            {"query": _TEXT},
            limit=_INTEGER,
            all_projects={"type": "boolean"},
            keywords=_described("Faster, exact words only", "boolean"),
        ),
    ),
    "why": Tool(
        "Find the earlier chat behind a commit, a file or a line.",
        _fields({"target": _described("COMMIT, FILE or FILE:LINE")}),
    ),
    "read_session": Tool(
        "Read an earlier chat around a recall hit.",
        _fields(
            {"session": _TEXT},
            exchange=_INTEGER,
            around=_described("Exchanges on each side", "integer"),
            offset=_INTEGER,
        ),
    ),
    "extract_and_save_learnings": Tool(
        "Save lasting decisions when the user asks to remember them. Skips duplicates.",
        _fields(
            {"learnings": {"type": "array", "items": _TO_SAVE}},
            audience={"type": "string", "enum": ["repository", "private", "all-projects"]},
            current_instructions=_OWN_COPY,
        ),
        is_read_only=False,
    ),
    "check_learning_exists": Tool(
        "Say whether a decision is new, already saved, or changes a saved one.",
        _fields(_LEARNING, current_instructions=_OWN_COPY),
    ),
}
