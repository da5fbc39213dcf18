"""Settings, weakest first: defaults, the user's file, the repository's file, the environment."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.base import folders
from pipeline.base.errors import UserError
from pipeline.settings import layers

REPOSITORY_FILE = ".palace-keeper.yaml"
REPOSITORY_FILES = (REPOSITORY_FILE, ".palace-keeper.yml")
ENVIRONMENT = "the environment"
GUARDS = ("exclude", "isolated")  # the keys that keep a project's chats from others


class Settings(NamedTuple):
    """`schemas/settings.json` says what each one means."""

    sources: list[str]
    exclude: list[str]
    activity: bool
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
    mirror: bool = True
    warnings: tuple[str, ...] = ()

    def excluding(self) -> list[str]:
        """Every pattern by which the user excludes a project."""
        sections = (self.projects or {}).items()
        return [*self.exclude, *(key for key, own in sections if own and own.get("exclude"))]


class Layers(NamedTuple):
    """What holds for one project, each part with where it is written."""

    own: list[tuple[str, dict[str, Any]]]  # the weakest first
    guards: list[tuple[str, dict[str, Any]]]  # of these, only privacy counts
    exclude: list[str]
    sections: list[tuple[str, dict[str, Any]]]  # by their patterns


def user_file() -> Path:
    """The user's settings, under whichever of the two names they have."""
    return next(filter(os.path.lexists, _user_files()), _user_files()[0])


def load(
    places: Iterable[str] = (),
    names: Iterable[str] = (),
    *,
    around: Iterable[str] = (),
    related: Iterable[str] = (),
) -> Settings:
    """The user's settings, as they hold for the project with these folders and names.

    Of the folders `around` it, and of `related` names, it takes only exclusion and isolation.
    Most callers want `scope.scope_of(folder).settings`.
    """
    own, guarding, exclude, sections = layers_for(places, names, around, related)
    values = {key: value for _, layer in own for key, value in layer.items()}
    guards = [layer for _, layer in guarding]
    # Privacy only ever adds up: a stronger layer cannot switch it off.
    privacy: dict[str, Any] = {
        "exclude": exclude,
        "projects": _joined(sections) or values.get("projects"),
        "excluded": any(layer.get("exclude") for layer in guards),
        "isolated": any(layer.get("isolated") for layer in guards),
        "mirror": all(layer.get("mirror", True) for layer in guards),
        "warnings": tuple(warning for layer in guards for warning in layer.get("warnings", ())),
    }
    return Settings(**values | privacy)


def layers_for(
    places: Iterable[str], names: Iterable[str], around: Iterable[str], related: Iterable[str]
) -> Layers:
    """A repository's file goes by its folder."""
    places, names = _unique(places), _unique(names)
    around = [folder for folder in _unique(around) if folder not in places]
    wider = [*places, *around], _unique((*names, *related))
    defaults = layers.of_file(folders.bundled("configs", "settings.yaml"), "settings")
    users = [(str(file), layers.of_file(file, "settings")) for file in reversed(_user_files())]
    environment = (ENVIRONMENT, layers.of_environment(Settings._fields))
    own, guards, exclude, sections = Layers([], [], [], [])
    for source, layer in (*users, environment):
        exclude += layer.get("exclude", ())
        if any(_matches(pattern, *wider) for pattern in layer.get("exclude", ())):
            guards.append((source, {"exclude": True}))
        for pattern, section in (layer.get("projects") or {}).items():
            sections.append((pattern, section := section or {}))
            if _matches(pattern, places, names):
                own.append((f"{source}, under {pattern}", section))
            elif (_guards(section) or "mirror" in section) and _matches(pattern, *wider):
                guards.append((f"{source}, under {pattern}", section))
    own += ((folder, of_folder(folder)) for folder in places)
    guards += [*own, *((folder, of_folder(folder)) for folder in around)]
    return Layers([("default", defaults), *users, *own, environment], guards, exclude, sections)


def of_folder(folder: str) -> dict[str, Any]:
    """What the settings files in one folder of a repository say."""
    if not os.path.isabs(folder):
        return {}
    files = [os.path.join(folder, name) for name in REPOSITORY_FILES]
    found = [layers.of_file(file, "repository-settings") for file in files]
    if os.path.lexists(os.path.join(folder, ".git")):
        found += _misnamed_in(folder)
    values = {key: value for layer in reversed(found) for key, value in layer.items()}
    values |= {key: True for layer in found for key in _guards(layer)}
    warnings = [warning for layer in found for warning in layer.get("warnings", ())]
    return values | {"warnings": warnings} if warnings else values


def _misnamed_in(root: str) -> Iterator[dict[str, Any]]:
    """A file that is nearly so named may be another program's, so only its privacy is heeded."""
    with suppress(OSError):
        for name in [name for name in os.listdir(root) if "eeper" in name or "EEPER" in name]:
            stem, *endings = name.lower().lstrip(".").replace("-", "").replace("_", "").split(".")
            is_near = stem == "palacekeeper" and {*endings} <= {"yaml", "yml", "json", "txt"}
            file = os.path.join(root, name)
            if is_near and name not in REPOSITORY_FILES and os.path.isfile(file):
                guards = []
                with suppress(UserError):
                    guards = _guards(layers.of_file(file, "repository-settings"))
                advice = f"{file}: if these are our settings, rename it to {REPOSITORY_FILE}."
                yield dict.fromkeys(guards, True) | {"warnings": [advice]}


def _joined(sections: list[tuple[str, dict[str, Any]]]) -> dict[str, dict[str, Any]]:
    joined: dict[str, dict[str, Any]] = {}
    for pattern, section in sections:
        earlier = joined.get(pattern, {})
        joined[pattern] = earlier | section | dict.fromkeys(_guards(earlier), True)
    return joined


def _guards(layer: dict[str, Any]) -> list[str]:
    return [key for key in GUARDS if layer.get(key)]


def _user_files() -> tuple[Path, Path]:
    return folders.home() / "config.yaml", folders.home() / "config.yml"


def _matches(pattern: str, places: list[str], names: list[str]) -> bool:
    from pipeline.settings.patterns import matches  # only for those who have a pattern

    return matches(pattern, places, names)


def _unique(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))
