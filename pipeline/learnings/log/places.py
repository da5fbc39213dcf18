"""Where a project's log is, and which hosts load it by themselves."""

import os
import re
from contextlib import suppress
from pathlib import Path

from pipeline.base.errors import UserError
from pipeline.base.text import decode
from pipeline.privacy.scope import Scope


def log_path(scope: Scope) -> Path | None:
    """The real path of the file that holds the log or would. None if it may not be used."""
    return inside(scope.project.root, scope.settings.learnings_file)


def required_log_path(scope: Scope) -> Path:
    if path := log_path(scope):
        return path
    raise UserError(
        f"{Path(scope.project.root, scope.settings.learnings_file)} is not a file inside the "
        "repository, so it cannot hold the log. Replace the link, or set `learnings_file`."
    )


def inside(root: Path | str, name: str) -> Path | None:
    """A file of a checkout, unless a link leads out of it: anyone may have written the link."""
    if not os.path.isabs(root):
        return None
    real_root = Path(os.path.realpath(root))
    path = Path(os.path.realpath(real_root / name.replace("\\", "/")))
    if not path.is_relative_to(real_root) or (os.path.exists(path) and not os.path.isfile(path)):
        return None
    return None if ".git" in map(str.lower, path.relative_to(real_root).parts) else path


def content_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


# Where we put an `@path` import for a host. Not in CLAUDE.md: Copilot CLI follows an import there
# and pays for the log twice, and a new CLAUDE.md stops Claude Code from loading AGENTS.md.
IMPORTING_FILE = {"claude-code": ".claude/rules/palace-keeper.md", "gemini": "GEMINI.md"}

_FOLLOWS_IMPORTS = (*IMPORTING_FILE, "copilot-cli")
_IMPORT_DEPTH = 4


def is_loaded(log: Path, root: Path, host: str) -> bool:
    """By a chat of this host that starts in `root`."""
    from pipeline.hosts import HOSTS

    names = HOSTS[host].INSTRUCTION_FILES if host in HOSTS else ()
    files = {root / name for name in (*names, IMPORTING_FILE.get(host)) if name}
    for _ in range(1 + _IMPORT_DEPTH):
        if any(Path(os.path.realpath(file)) == log for file in files):
            return True
        if host not in _FOLLOWS_IMPORTS:
            break
        files = {imported for file in files for imported in _imports(file, root)}
    return False


def is_loaded_in_this_chat(log: Path, root: Path, host: str) -> bool:
    """Claude Code follows no import that leads out of the folder in which it was started."""
    start = os.environ.get("CLAUDE_PROJECT_DIR") if host == "claude-code" else None
    if start and not log.is_relative_to(os.path.realpath(start)) and log.name != "CLAUDE.md":
        return False
    return bool(host) and is_loaded(log, root, host)


def _imports(file: Path, root: Path) -> list[Path]:
    with suppress(OSError, ValueError):
        if path := inside(root, str(file)):
            text = decode(path.read_bytes())
            prose = re.sub(r"(?s)```.*?```|~~~.*?~~~|`[^`\n]*`|<!--.*?-->", "", text)
            names = re.findall(r"(?<!\S)@((?:\\ |[^\s\0])+)", prose)
            return [file.parent / name.replace("\\ ", " ") for name in names]
    return []
