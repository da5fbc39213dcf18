"""Between a config file's bytes and its editor, keeping the encoding that the user saved it in."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pipeline.base.errors import UserError
from pipeline.base.jsonc import Malformed
from pipeline.base.text import decode, decode_exactly, encode_like
from pipeline.workspace import launcher
from pipeline.workspace.json_config import JsonConfig
from pipeline.workspace.toml_config import OUR_COMMENT, TomlConfig

Config = JsonConfig | TomlConfig

_MARK = "\ufeff"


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
    text = None if content is None else decode_exactly(content).removeprefix(_MARK)
    return TomlConfig(text, undo) if path.suffix == ".toml" else JsonConfig(text, undo)


def serialise(config: Config, *, like: bytes | None) -> bytes | None:
    text, mark = config.result(), _MARK if decode_exactly(like).startswith(_MARK) else ""
    return None if text is None else encode_like(mark + text, like)


def legible(content: bytes | None) -> str:
    """The text to search or show, however damaged the file is."""
    return decode(content or b"")


def has_our_entries(content: bytes | None) -> bool:
    text = legible(content)
    return launcher.is_named_in(text) or OUR_COMMENT in text


def is_plain_json(content: bytes) -> bool:
    """Whether every host can read it: no comments, no trailing commas and no byte order mark."""
    try:
        json.loads(content.decode(errors="replace"))
    except ValueError:
        return False
    return True
