"""Checking data against the JSON schemas in `schemas/`."""

import json
import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from pipeline.base import folders
from pipeline.base.errors import UserError

DEEPEST_NESTING = 20
LONGEST_KEY = 60  # as a message quotes it
MOST_EXPANSION = 100_000  # characters that a text's aliases may add to it


def check(data: object, schema: str, *, source: Path | str) -> None:
    """Raise a `UserError` that names `source` and the wrong key, unless `data` fits the schema."""
    if error := best_match(_validator(schema).iter_errors(data)):
        raise UserError(f"{source}: {_explain(error)}")


def load(schema: str) -> dict[str, Any]:
    loaded: dict[str, Any] = json.loads(folders.bundled("schemas", f"{schema}.json").read_bytes())
    return loaded


def parse_yaml(text: str, *, source: Path | str) -> Any:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        _refuse_endless(yaml.parse(text, loader), len(text) + MOST_EXPANSION, source)
        _refuse_repeated_keys(yaml.compose(text, loader), source)
        return yaml.load(text, loader)
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, OverflowError) as error:
        # The library's own message quotes the line, which may hold a secret.
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        line = f"line {mark.line + 1} " if mark else ""
        cause = " ({})".format(re.sub(r" '[^']{2,}'", "", problem)) if problem else ""
        raise UserError(f"{source}: {line}is not valid YAML{cause}. Correct it.") from None


def _refuse_endless(events: Iterable[yaml.Event], limit: int, source: Path | str) -> None:
    """Nine lines of aliases can stand for a billion values, and deep brackets crash the parser."""
    anchored: dict[str | None, tuple[int, int]] = {}  # -> the size and the depth that it stands for
    opened: list[tuple[str | None, int]] = []  # each with the size of all that came before it
    size = deepest = 0
    for event in events:
        depth = len(opened)
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            anchored[event.anchor] = limit, 0  # an alias inside it has no end
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            anchored[anchor] = size + 1 - before, deepest - len(opened)
        elif isinstance(event, yaml.AliasEvent):
            length, below = anchored.get(event.anchor, (0, 0))
            size, depth = size + length, depth + below
        elif isinstance(event, yaml.ScalarEvent):
            size += len(event.value)
            anchored[event.anchor] = len(event.value), 0
        size, deepest = size + 1, max(deepest, depth)
        if size > limit or deepest > DEEPEST_NESTING:
            raise UserError(
                f"{source}: its aliases or brackets nest too far. Write it out plainly."
            )


def _refuse_repeated_keys(node: yaml.Node | None, source: Path | str) -> None:
    """PyYAML would silently keep the last of two `exclude:` lists."""
    if isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if (name := str(key.value)) in seen:
                name = name[:LONGEST_KEY]
                line = key.start_mark.line + 1
                raise UserError(f"{source}: line {line} repeats the key `{name}`. Join the two.")
            seen.add(name)
            _refuse_repeated_keys(value, source)


@cache
def _validator(schema: str) -> Draft202012Validator:
    return Draft202012Validator(load(schema))


def _explain(error: ValidationError) -> str:
    """Say what is wrong without repeating the value, which may be private."""
    key = ".".join(map(str, error.absolute_path))
    subject = f"`{key}`" if key else "the top level"
    rule, wanted = error.validator, error.validator_value
    if rule == "additionalProperties" and isinstance(error.schema, dict):
        known = list(error.schema.get("properties", ()))
        unknown = next(str(name) for name in error.instance if name not in known)  # type: ignore[union-attr]
        unknown = unknown[:LONGEST_KEY]
        close = get_close_matches(unknown, known, n=1)
        advice = f"Did you mean `{close[0]}`?" if close else f"Use: {', '.join(known)}."
        return f"unknown key `{f'{key}.' if key else ''}{unknown}`. {advice}"
    if rule == "required":
        return f"{subject} is incomplete: {error.message}. Add it."
    choices = " or ".join(map(str, wanted)) if isinstance(wanted, list) else wanted
    expectation = {
        "type": f"of type {choices}",
        "enum": f"{choices}",
        "const": f"{choices}",
        "minimum": f"at least {wanted}",
        "exclusiveMinimum": f"above {wanted}",
        "maximum": f"at most {wanted}",
        "minLength": "not empty",
    }.get(str(rule))
    hint = error.schema.get("description", "") if isinstance(error.schema, dict) else ""
    verdict = f"must be {expectation}" if expectation else "is not valid"
    return f"{subject} {verdict}. {hint or 'Correct it.'}"
