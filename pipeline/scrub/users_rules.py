"""Reading the user's `rules.yaml`. No message quotes a pattern or value: it may be a secret."""

import re
import warnings
from pathlib import Path
from typing import Any

import yaml

from pipeline.base import schema
from pipeline.base.errors import UserError
from pipeline.base.text import read_users_text
from pipeline.scrub.literal import pattern_for

Pattern = re.Pattern[str]


def load(path: Path) -> tuple[list[tuple[str, Pattern]], list[Pattern]]:
    """The rules, each with its kind, and the patterns of allowed values."""
    document = _read(path)
    schema.check(document, "rules", source=path)
    rules = [
        (entry["kind"], _rule(entry, f"{path}: rule {number} ({entry['kind']})"))
        for number, entry in enumerate(document.get("rules", ()), 1)
    ]
    allowed = [
        _pattern({"text": entry} if isinstance(entry, str) else entry, f"{path}: allow {number}")
        for number, entry in enumerate(document.get("allow", ()), 1)
    ]
    return rules, allowed


def _read(path: Path) -> Any:
    """Accept an empty file, and one entry or none in place of a list."""
    try:
        root = yaml.compose(read_users_text(path), yaml.BaseLoader)
        document = _as_written(root, path) if root else ""
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f"line {mark.line + 1} " if mark else ""
        raise UserError(
            f"{path}: {line}is not valid YAML. "
            "Use plain spaces, no ``` lines, and single quotes around each pattern and text."
        ) from None
    if not isinstance(document, dict):
        return document or {}
    lists = {key: entries for key, entries in document.items() if entries}
    return {key: each if isinstance(each, list) else [each] for key, each in lists.items()}


def _as_written(node: yaml.Node, path: Path) -> Any:
    """Values stay text, so that `0123` is not read as 83. Keys may be in any letter case."""
    if isinstance(node, yaml.SequenceNode):
        return [_as_written(item, path) for item in node.value]
    if not isinstance(node, yaml.MappingNode):
        return node.value
    mapping = {}
    for key, value in node.value:
        if (name := str(key.value).lower()) in mapping:
            raise UserError(
                f"{path}: line {key.start_mark.line + 1} repeats a key. "
                "Start each rule with `-`, and keep one `rules:` and one `allow:`."
            )
        mapping[name] = _as_written(value, path)
    return mapping


def _rule(entry: dict[str, Any], place: str) -> Pattern:
    pattern = _pattern(entry, place)
    if pattern.fullmatch(""):
        raise UserError(f"{place} matches an empty text. Make it demand at least one character.")
    for number, example in enumerate(entry.get("examples", ()), 1):
        if not pattern.search(example):
            raise UserError(f"{place} does not match its example {number}. Correct one of them.")
    return pattern


def _pattern(entry: dict[str, Any], place: str) -> Pattern:
    if ("text" in entry) == ("pattern" in entry):
        raise UserError(f"{place} needs either `pattern` or `text`. Give exactly one.")
    if "\b" in entry.get("pattern", ""):
        raise UserError(f"{place}: YAML read `\\b` as a backspace. Put `pattern` in single quotes.")
    source = entry.get("pattern") or pattern_for(entry["text"])
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # a warning would quote the pattern
            return re.compile(source, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        position = getattr(error, "pos", None)
        where = "" if position is None else f" at character {position + 1}"
        raise UserError(
            f"{place}: `pattern` is not a Python regular expression{where}. "
            "Correct it, or use `text` to remove it as it is written."
        ) from None
