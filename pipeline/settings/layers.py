"""One source of settings, parsed and checked once for each text.

Importing YAML and jsonschema takes several times a hook's budget, so the result is kept as JSON.
"""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from pipeline import __version__
from pipeline.base import folders
from pipeline.base.files import short_name, write_private
from pipeline.base.text import read_users_text

PREFIX = "PALACE_KEEPER_"

_unsaved: dict[str, str] = {}


def of_file(path: Path, schema: str) -> dict[str, Any]:
    if not os.path.isfile(path):
        return {}
    return dict(_checked(read_users_text(path), schema, str(path)))


def of_environment(keys: Iterable[str]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key in keys:
        if text := os.environ.get(name := PREFIX + key.upper()):
            values |= _checked(text, "variable", name)
    return values


def keep_for_later() -> None:
    """Save what this process parsed. A dry run does not call this, and so writes nothing."""
    with suppress(OSError):
        while _unsaved:
            name, content = _unsaved.popitem()
            write_private(_saved_file(name), content, durable=False)


@cache
def _checked(text: str, schema: str, source: str) -> dict[str, Any]:
    identity = f"{__version__}\0{source}\0{text}".encode(errors="replace")
    name = short_name(identity)
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(_saved_file(name).read_bytes()))
    from pipeline.settings import parsing

    if schema == "variable":
        values = parsing.parse_variable(source, source.removeprefix(PREFIX).lower(), text)
    else:
        values = parsing.parse_file(Path(source), text, schema)
    _unsaved[name] = json.dumps(values)
    return values


def _saved_file(name: str) -> Path:
    return folders.derived() / "settings" / f"{name}.json"
