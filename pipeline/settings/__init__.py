"""Settings, weakest first: defaults, the user's file, the repository's file, the environment."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.base import folders
from pipeline.settings import layers

REPOSITORY_FILE = ".palace-keeper.yaml"


class Settings(NamedTuple):
    """`schemas/settings.json` says what each one means."""

    sources: list[str]
    exclude: list[str]
    mempalace_command: str | list[str] | None
    palace: str | None
    model_dir: str | None
    extract: str
    mine_every: int
    mine_timeout: float
    search_timeout: float
    brief_tokens: int
    prompt_recall: bool
    prompt_recall_tokens: int
    learnings_file: str
    learnings_tokens: int
    duplicate_threshold: float
    team: dict[str, Any] | None
    projects: dict[str, dict[str, Any] | None] | None = None
    # These are a project's own.
    excluded: bool = False
    isolated: bool = False
    wing: str | None = None
    warnings: tuple[str, ...] = ()


def user_file() -> Path:
    return folders.home() / "config.yaml"


def load(places: Iterable[str] = (), names: Iterable[str] = ()) -> Settings:
    """The user's settings, as they hold for the project with these folders and names.

    Most callers want `scope.scope_of(folder).settings`.
    """
    places, names = list(dict.fromkeys(filter(None, places))), list(filter(None, names))
    values = layers.of_file(folders.bundled("configs", "settings.yaml"), "settings")
    values |= layers.of_file(user_file(), "settings")
    sections = values.get("projects") or {}
    own = [sections[pattern] or {} for pattern in sections if _matches(pattern, places, names)]
    own += [
        layers.of_file(Path(place, REPOSITORY_FILE), "repository-settings")
        for place in places
        if os.path.isabs(place)
    ]
    for layer in own:
        values |= {key: value for key, value in layer.items() if key != "exclude"}
    environment = layers.of_environment(Settings._fields)
    # Privacy only ever adds up: a stronger layer cannot switch it off.
    exclude = values["exclude"] + environment.get("exclude", [])
    privacy = {
        "exclude": exclude,
        "excluded": any(layer.get("exclude") for layer in own)
        or any(_matches(pattern, places, names) for pattern in exclude),
        "isolated": any(layer.get("isolated") for layer in own),
        "warnings": tuple(warning for layer in own for warning in layer.get("warnings", ())),
    }
    return Settings(**values | environment | privacy)


def _matches(pattern: str, places: list[str], names: list[str]) -> bool:
    from fnmatch import fnmatchcase

    from pipeline.base.git import normalise_remote

    expanded = os.path.expanduser(pattern)
    spellings = {expanded, normalise_remote(pattern)}
    if os.path.isabs(expanded):
        spellings.add(os.path.realpath(expanded))
    return any(
        f"{candidate}/".startswith(f"{wanted}/") or fnmatchcase(f"{candidate}/", f"{wanted}/*")
        for wanted in map(_comparable, filter(None, spellings))
        for candidate in map(_comparable, (*places, *names))
    )


def _comparable(path: str) -> str:
    if not path.isascii():
        from unicodedata import normalize

        path = normalize("NFC", path)  # macOS has two spellings of an accent, for one folder
    return path.replace("\\", "/").rstrip("/").casefold()
