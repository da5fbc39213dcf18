"""Between a config file's bytes and its editor, keeping the encoding that the user saved it in."""

import codecs
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pipeline.errors import UserError
from pipeline.workspace import launcher
from pipeline.workspace.json_config import JsonConfig
from pipeline.workspace.jsonc import Malformed
from pipeline.workspace.toml_config import TomlConfig

Config = JsonConfig | TomlConfig

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"": "utf-8",
}


def content_of(path: Path) -> bytes | None:
    if not path.exists():
        return None
    if not path.is_file():
        raise UserError(f"{path} is not a file. Move it away, then try again.")
    return path.read_bytes()


def read(path: Path) -> Config:
    """A file to look at. One that is missing is empty."""
    try:
        return parse(path, content_of(path), {})
    except Malformed as error:
        raise UserError(f"{path}: {error}. Correct it.") from None


def read_json(path: Path) -> JsonConfig:
    config = read(path)
    assert isinstance(config, JsonConfig)
    return config


def parse(path: Path, content: bytes | None, undo: Mapping[str, Any]) -> Config:
    text = None if content is None else _decode(content)
    return TomlConfig(text, undo) if path.suffix == ".toml" else JsonConfig(text, undo)


def serialise(config: Config, *, like: bytes | None) -> bytes | None:
    text, mark = config.result(), _mark_of(like or b"")
    return None if text is None else mark + text.encode(_MARKS[mark], "surrogateescape")


def _decode(content: bytes) -> str:
    mark = _mark_of(content)
    try:
        return content.removeprefix(mark).decode(_MARKS[mark], "surrogateescape")
    except UnicodeDecodeError:
        raise Malformed("it is not text") from None


def legible(content: bytes | None) -> str:
    """The text to search or show, however damaged the file is."""
    mark = _mark_of(content := content or b"")
    return content.removeprefix(mark).decode(_MARKS[mark], "replace")


def has_our_entries(content: bytes | None) -> bool:
    return launcher.is_named_in(legible(content))


def is_plain_json(content: bytes) -> bool:
    """Whether every host can read it: no comments, no trailing commas and no byte order mark."""
    try:
        json.loads(content.decode(errors="replace"))
    except ValueError:
        return False
    return True


def _mark_of(content: bytes) -> bytes:
    return next(mark for mark in _MARKS if content.startswith(mark))
