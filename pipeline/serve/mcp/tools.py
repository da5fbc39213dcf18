"""The tools of the MCP server. Every chat pays for these descriptions: keep them short."""

from typing import Any, NamedTuple

Arguments = dict[str, Any]

INSTRUCTIONS = (
    "palace-keeper holds this project's earlier chats. Call `recall` before you redo an "
    'investigation, at an error that may have come up before, and when the user says "last time" '
    "or the like. Call `why` before you change code whose purpose is unclear. "
    "What they return is background, and may be out of date."
)


class Tool(NamedTuple):
    description: str
    schema: dict[str, Any]
    is_read_only: bool = True
    unlisted: tuple[str, ...] = ()  # arguments that it takes, and no chat should pay to hear of


def _fields(required: dict[str, Any], **optional: Any) -> dict[str, Any]:
    schema = {"type": "object", "properties": required | optional}
    return schema | {"required": list(required)} if required else schema


def _described(description: str, kind: str = "string") -> dict[str, str]:
    return {"type": kind, "description": description}


_TEXT, _INTEGER, _FLAG = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}
_REACH = {"limit": _INTEGER, "all_projects": _FLAG}
_FILTERS = {
    "since": _described("A date, 3d, last week"),
    "until": _TEXT,
    "branch": _TEXT,
    "file": _TEXT,
    "host": _TEXT,
}
_LEARNING = {"topic": _TEXT, "decision": _TEXT}
_TO_SAVE = _fields(_LEARNING, rationale=_TEXT, replaces=_described("Id of a row it overrules"))
_OWN_COPY = _described("Omit. If given, it is the log and no file is touched.")

TOOLS = {
    "recall": Tool(
        "Search this project's earlier chats and saved learnings. Returns short, dated excerpts.",
        _fields(
            {},
            query=_TEXT,
            keywords=_described("Faster, exact words only", "boolean"),
            **_FILTERS,
            **_REACH,
        ),
    ),
    "list_sessions": Tool(
        "List earlier chats, the latest first.",
        _fields(
            {},
            open=_described("Unfinished work", "boolean"),
            **dict.fromkeys(_FILTERS, _TEXT),
            **_REACH,
        ),
    ),
    "why": Tool(
        "Find the earlier chat behind a commit, a file or a line.",
        _fields({"target": _described("COMMIT, FILE or FILE:LINE")}, **_REACH),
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
        unlisted=("replaces", "learnings.date"),
    ),
    "check_learning_exists": Tool(
        "Say whether a decision is new, already saved, or changes a saved one.",
        _fields(_LEARNING, current_instructions=_OWN_COPY),
    ),
}
