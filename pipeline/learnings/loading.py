"""Whether a host loads the log by itself, as an instruction file or through an import in one."""

import os
import re
from contextlib import suppress
from pathlib import Path

from pipeline.learnings import places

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
        if path := places.inside(root, str(file)):
            text = path.read_text(encoding="utf-8-sig", errors="replace")
            prose = re.sub(r"(?s)```.*?```|~~~.*?~~~|`[^`\n]*`|<!--.*?-->", "", text)
            names = re.findall(r"(?<!\S)@((?:\\ |[^\s\0])+)", prose)
            return [file.parent / name.replace("\\ ", " ") for name in names]
    return []
