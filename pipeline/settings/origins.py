"""Where each setting in force came from."""

import os

from pipeline.settings import ENVIRONMENT, REPOSITORY_FILES, Layers, Settings
from pipeline.settings.layers import PREFIX

_ADDING_UP = ("exclude", "projects")
# For each: its key in a file, and the value that no other layer can undo.
_GUARDS = {
    "excluded": ("exclude", True),
    "isolated": ("isolated", True),
    "mirror": ("mirror", False),
}


def origins(layers: Layers, chosen: Settings) -> dict[str, str]:
    found = {}
    for name in (name for name in Settings._fields if name != "warnings"):
        key, closing = _GUARDS.get(name, (name, None))
        if name in _GUARDS:
            sources = [source for source, layer in layers.guards if layer.get(key) is closing]
        elif name in _ADDING_UP:  # a project's own `exclude` is no list
            said = ((source, layer.get(key)) for source, layer in layers.own)
            sources = [source for source, value in said if value and value is not True]
        else:
            sources = [source for source, layer in layers.own if key in layer][-1:]
        is_remembered = name in _GUARDS and getattr(chosen, name) is closing
        otherwise = "remembered: another branch, remote or computer" if is_remembered else "default"
        named = dict.fromkeys(_named(source, key) for source in sources)
        found[name] = " and ".join(named) or otherwise
    return found


def of_data_folder() -> str:
    return f"{PREFIX}HOME" if os.environ.get(f"{PREFIX}HOME") else "default"


def _named(source: str, key: str) -> str:
    if source.startswith(ENVIRONMENT):
        return source.replace(ENVIRONMENT, PREFIX + ("PROJECTS" if "," in source else key.upper()))
    files = (os.path.join(source, name) for name in REPOSITORY_FILES if os.path.isabs(source))
    return next(filter(os.path.exists, files), source)
