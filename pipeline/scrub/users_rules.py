"""Reading the user's `rules.yaml`. No message quotes a pattern or value: it may be a secret."""

import re
import warnings
from pathlib import Path
from typing import Any

from pipeline import schema
from pipeline.errors import UserError
from pipeline.files import read_users_text

Pattern = re.Pattern[str]


def load(path: Path) -> tuple[list[tuple[str, Pattern]], list[Pattern]]:
    """The rules, each with its kind, and the patterns of allowed values."""
    document = _tidied(schema.parse_yaml(read_users_text(path), source=path))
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


def _tidied(document: Any) -> Any:
    """Accept an empty file, keys in any letter case, and one entry or none in place of a list."""
    if not isinstance(document, dict):
        return {} if document is None else document
    return {
        key: list(map(_lowered, entries if isinstance(entries, list) else [entries]))
        for key, entries in _lowered(document).items()
        if entries is not None
    }


def _lowered(entry: Any) -> Any:
    if not isinstance(entry, dict):
        return entry
    lowered = {str(key).lower(): value for key, value in entry.items()}
    return lowered if len(lowered) == len(entry) else entry  # the schema names the second spelling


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
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # a warning would quote the pattern
            return re.compile(entry.get("pattern") or re.escape(entry["text"]), re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        position = getattr(error, "pos", None)
        where = "" if position is None else f" at character {position + 1}"
        raise UserError(
            f"{place}: `pattern` is not a Python regular expression{where}. "
            "Correct it, or use `text` to remove it as it is written."
        ) from None
