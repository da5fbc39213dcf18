"""Turning the text of a settings file or variable into checked values."""

import os
import re
from pathlib import Path, PureWindowsPath
from typing import Any

from pipeline.base import folders, schema
from pipeline.base.errors import UserError
from pipeline.settings import patterns

PATH_KEYS = ("palace", "model_dir")


def parse_file(path: Path, text: str, schema_name: str) -> dict[str, Any]:
    loaded = schema.parse_yaml(text, source=path)
    values = _respelled({} if loaded is None else loaded, path)
    warnings = _drop_untrusted(values, path) if schema_name == "repository-settings" else []
    if schema_name == "settings" and isinstance(values, dict):
        values = _as_lists(values)
    schema.check(values, schema_name, source=path)
    for section in (values, *(values.get("projects") or {}).values()):
        _check_log_place(section or {}, path)
    if schema_name == "settings":
        _check_patterns(values, path)
    return _with_absolute_paths(values, path, path.parent) | (
        {"warnings": warnings} if warnings else {}
    )


def parse_variable(name: str, key: str, text: str) -> dict[str, Any]:
    value: Any = text
    if key == "exclude" and not text.startswith("["):
        value = _split_as_path(text)
    elif key == "sources" and not text.startswith("["):
        value = text.split(os.pathsep)
    elif key in ("activity", "prompt_recall") and text in ("0", "1"):
        value = text == "1"
    elif text.startswith("[") or key not in (*PATH_KEYS, "mempalace_command", "learnings_file"):
        value = schema.parse_yaml(text, source=name)
    values = _respelled({key: value}, name)
    schema.check(values, "settings", source=name)
    _check_patterns(values, name)
    _check_log_place(values, name)
    return _with_absolute_paths(values, name, Path.home())


def _split_as_path(text: str) -> list[str]:
    """At each separator of `PATH`, but for the colons of a remote's URL or of a drive."""
    if os.pathsep != ":":
        return [part for part in text.split(os.pathsep) if part]
    start = r"[\w+]+://[^/,]*|[\w.-]+@[\w.-]+:|[\w-]+(?:\.[\w-]+)+:(?=\w+/)|[A-Za-z]:\\"
    return [part for part in re.findall(rf"\s*((?:{start})?[^:,]*)", text) if part]


def _check_patterns(values: dict[str, Any], source: Path | str) -> None:
    for key in ("exclude", "projects"):
        for number, pattern in enumerate(values.get(key) or (), 1):
            if fault := patterns.fault_of(pattern):
                raise UserError(f"{source}: entry {number} of `{key}` {fault}")


def _respelled(values: Any, source: Path | str) -> Any:
    """Accept `Brief-Tokens` for `brief_tokens`. The names of projects stay as written."""
    if not isinstance(values, dict):
        return values
    respelled: dict[str, Any] = {}
    for written, value in values.items():
        key = str(written).lower().replace("-", "_")
        if key in respelled:
            raise UserError(f"{source}: `{key[: schema.LONGEST_KEY]}` is set twice. Join the two.")
        if key == "projects" and isinstance(value, dict):
            respelled[key] = {str(name): _respelled(own, source) for name, own in value.items()}
        elif key == "extract" and isinstance(value, str):
            respelled[key] = value.lower()
        else:
            respelled[key] = _respelled(value, source)
    return respelled


def _as_lists(values: dict[str, Any]) -> dict[str, Any]:
    """Accept one path, or nothing at all, where a list is expected."""
    single = (key for key in ("sources", "exclude") if isinstance(values.get(key, ()), str | None))
    return values | {key: [values[key]] if values[key] else [] for key in single}


def _drop_untrusted(values: Any, path: Path) -> list[str]:
    """Anyone may have written a repository's file, so it cannot set what the user's can."""
    if not isinstance(values, dict):
        return []
    users = {*schema.load("settings")["properties"], "wing", "share", "rules", "allow"}
    refused = sorted(
        values.keys() & users - schema.load("repository-settings")["properties"].keys()
    )
    for key in refused:
        del values[key]
    return [
        f"{path}: `{key}` is ignored, since a repository cannot set it. Use your own settings."
        for key in refused
    ]


def _check_log_place(values: dict[str, Any], source: Path | str) -> None:
    place = PureWindowsPath(values.get("learnings_file", ""))
    if place.anchor or {"..", ".git", "~"} & {part.lower() for part in place.parts}:
        raise UserError(f"{source}: `learnings_file` must be a path inside the repository.")


def _with_absolute_paths(values: dict[str, Any], source: Path | str, base: Path) -> dict[str, Any]:
    def absolute(text: str) -> str:
        return str(folders.user_path(text, named_in=str(source), relative_to=base))

    paths: dict[str, Any] = {key: absolute(values[key]) for key in PATH_KEYS if values.get(key)}
    if "sources" in values:
        paths["sources"] = list(map(absolute, values["sources"]))
    return values | paths
