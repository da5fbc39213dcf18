"""One source of settings, parsed and checked once for each text.

Importing YAML and jsonschema takes several times a hook's budget, so the result is kept as JSON.
"""

import json
import os
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from pipeline import __version__
from pipeline.base import folders
from pipeline.base.errors import UserError
from pipeline.base.files import read_small, short_name, write_private
from pipeline.base.text import users_text

PREFIX = "PALACE_KEEPER_"
LARGEST = {"settings": 1 << 20, "repository-settings": 1 << 14}  # bytes
_FORMAT = 2  # of what is saved

_unsaved: dict[str, str] = {}


def of_file(path: Path | str, schema: str) -> dict[str, Any]:
    if not os.path.lexists(path):
        return {}
    try:
        content = read_small(path, LARGEST[schema])
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise UserError(f"{path}: cannot be read as settings ({cause}). Replace it.") from None
    return of_text(users_text(content, path), schema, str(path))


def of_environment(keys: Collection[str]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name in os.environ:
        if not name.upper().startswith(PREFIX) or not (text := os.environ[name].strip()):
            continue
        # A misspelt variable for privacy is checked too, and so refused.
        if (key := name[len(PREFIX) :].lower()) in keys or key.startswith(("excl", "isol")):
            values |= of_text(text, "variable", name)
    return values


def of_text(text: str, schema: str, source: str) -> dict[str, Any]:
    values = dict(_checked(text, schema, source))
    if "error" in values:
        raise UserError(values["error"])
    return values


def keep_for_later() -> None:
    """Save what this process parsed. A dry run does not call this, and so writes nothing."""
    with suppress(OSError):
        while _unsaved:
            name, content = _unsaved.popitem()
            write_private(_saved_file(name), content, durable=False)


@cache
def _checked(text: str, schema: str, source: str) -> dict[str, Any]:
    """A mistake is kept too, or every project's hooks would parse one project's broken file."""
    identity = f"{__version__}\0{_FORMAT}\0{source}\0{text}".encode(errors="replace")
    name = short_name(identity)
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(_saved_file(name).read_bytes()))
    from pipeline.settings import parsing

    try:
        if schema == "variable":
            values = parsing.parse_variable(source, source[len(PREFIX) :].lower(), text)
        else:
            values = parsing.parse_file(Path(source), text, schema)
    except UserError as error:
        values = {"error": str(error)}  # it quotes no value
    _unsaved[name] = json.dumps(values)
    return values


def _saved_file(name: str) -> Path:
    return folders.derived() / "settings" / f"{name}.json"
