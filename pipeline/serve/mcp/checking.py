"""Checking a call's arguments. No message quotes a value, which may hold a secret."""

import re
from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from pipeline.base.errors import UserError
from pipeline.scrub import scrub
from pipeline.serve.mcp.tools import TOOLS, Arguments

_MOST_NAMED = 20


def checked(name: str, given: object) -> Arguments:
    if name not in TOOLS:
        raise UserError(f"There is no such tool. Use one of: {', '.join(TOOLS)}.")
    arguments: Arguments = _without_nulls(given)
    if error := best_match(Draft202012Validator(TOOLS[name].schema).iter_errors(arguments)):
        expectation = f"does not fit `{error.validator}`: {error.validator_value}"
        problem = error.message if error.validator == "required" else expectation
        place = ".".join(map(str, error.absolute_path)) or "arguments"
        raise UserError(f"Input validation error in {place}: {problem}.")
    return arguments


def ignored(name: str, arguments: Arguments) -> list[str]:
    """The names of those that have no effect, so that a model does not trust a filter in vain."""
    tool = TOOLS[name]
    names = [each for each in _unknown(arguments, tool.schema) if each not in tool.unlisted]
    if "audience" in arguments and "current_instructions" in arguments:
        names.append("audience")
    plain = (re.sub(r"[^\w.\[\] -]", "?", scrub(each))[:60] for each in names)
    return list(dict.fromkeys(plain))[:_MOST_NAMED]


def about_ignored(name: str, names: list[str]) -> str:
    taken = ", ".join(TOOLS[name].schema["properties"])
    return f"Ignored arguments: {', '.join(names)}. This tool takes: {taken}."


def _unknown(value: Any, schema: dict[str, Any]) -> Iterator[str]:
    for item in value if "items" in schema else ():
        yield from _unknown(item, schema["items"])
    for key in value if "properties" in schema else ():
        if key in schema["properties"]:
            inner = _unknown(value[key], schema["properties"][key])
            yield from (f"{key}.{each}" for each in inner)
        else:
            yield key


def _without_nulls(value: Any) -> Any:
    """Some models send null for each argument that they leave out."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value
