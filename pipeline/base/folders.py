"""Where our own files are. Nothing here creates a folder."""

import os
import re
import sys
from functools import lru_cache
from pathlib import Path

from pipeline.base.errors import UserError


def home() -> Path:
    """The folder that holds all our data, and the user's `config.yaml` and `rules.yaml`."""
    chosen = os.environ.get("PALACE_KEEPER_HOME", "")
    others = () if chosen[:1] == "/" else ("XDG_DATA_HOME", "LOCALAPPDATA", "HOME", "USERPROFILE")
    return _home(chosen, *map(os.environ.get, others))


@lru_cache(maxsize=1)
def _home(chosen: str | None, *_other_variables: str | None) -> Path:
    """An import asks thousands of times, so it is worked out once for each environment."""
    if chosen:
        return user_path(chosen, named_in="PALACE_KEEPER_HOME")
    if sys.platform == "win32":
        # What the Microsoft Store's Python writes to AppData is deleted together with that Python.
        outside = Path.home() / ".palace-keeper" / "data"
        if "PythonSoftwareFoundation." in sys.base_prefix or outside.is_dir():
            return outside
        base = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local")
    elif sys.platform == "darwin":
        base = Path.home() / "Library" / "Application Support"
    else:
        base = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    return base / "palace-keeper"


def archive() -> Path:
    """The sessions and the ledger: the only data that cannot be made again."""
    return home() / "archive"


def damaged() -> Path:
    """Session files that could not be read, set aside."""
    return archive() / "damaged"


def derived() -> Path:
    """What can be made again from the archive: the index, doit's state, parsed settings."""
    return home() / "derived"


def segments() -> Path:
    return home() / "segments"


def run() -> Path:
    """Locks, the queue, the log and the state of live sessions."""
    return home() / "run"


def launcher() -> Path:
    """The script through which hosts start us."""
    name = "launcher.cmd" if sys.platform == "win32" else "launcher"
    return Path.home() / ".palace-keeper" / name


def bundled(*parts: str) -> Path:
    """A file of `configs/` or `schemas/`: inside the package in a wheel, else beside it."""
    package = Path(__file__).parent.parent
    root = package if (package / "schemas").is_dir() else package.parent
    return root.joinpath(*parts)


def user_path(text: str, *, named_in: str, relative_to: Path | None = None) -> Path:
    """A path as a person wrote it, made absolute."""
    if text[1:2] == ":" and sys.platform != "win32" and re.match(r"[A-Za-z]:[\\/]", text):
        translated = f"/mnt/{text[0].lower()}/" + text[3:].replace("\\", "/")
        raise UserError(f"{named_in}: {text} is a Windows path. Under WSL, write {translated}.")
    return Path(os.path.abspath(os.path.join(relative_to or "", os.path.expanduser(text))))


def identity() -> Path:
    """What MemPalace's users write about themselves, which briefs quote."""
    return Path.home() / ".mempalace" / "identity.txt"
