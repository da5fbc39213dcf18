"""One tool of the MCP server. Every chat pays for its description and schema: keep both short."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pipeline.scope import Scope

Arguments = dict[str, Any]

TEXT = {"type": "string"}


class Tool(NamedTuple):
    name: str
    description: str
    schema: dict[str, Any]
    answer: Callable[[Scope, Arguments], str]
    is_read_only: bool = True


def fields(required: dict[str, Any], **optional: Any) -> dict[str, Any]:
    return {"type": "object", "properties": required | optional, "required": list(required)}


def described(description: str, kind: str = "string") -> dict[str, str]:
    return {"type": kind, "description": description}
