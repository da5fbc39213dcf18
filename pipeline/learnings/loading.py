"""Whether a host loads the log by itself, as an instruction file or through an import in one."""

import os
import re
from contextlib import suppress
from pathlib import Path

from pipeline.learnings import places

# The hosts that follow `@path`, and the file of theirs in which we put one.
IMPORTING_FILE = {"claude-code": "CLAUDE.md", "gemini": "GEMINI.md"}
_IMPORT_DEPTH = 4


def is_loaded(log: Path, root: Path, host: str) -> bool:
    if not host:
        return False
    from pipeline.hosts import HOSTS

    files = {root / name for name in HOSTS[host].INSTRUCTION_FILES} if host in HOSTS else set()
    for _ in range(1 + _IMPORT_DEPTH if host in IMPORTING_FILE else 1):
        if any(Path(os.path.realpath(file)) == log for file in files):
            return True
        if host in IMPORTING_FILE:
            files = {imported for file in files for imported in _imports(file, root)}
    return False


def _imports(file: Path, root: Path) -> list[Path]:
    with suppress(OSError, ValueError):
        if path := places.inside(root, str(file)):
            text = path.read_text(encoding="utf-8-sig", errors="replace")
            prose = re.sub(r"(?s)```.*?```|~~~.*?~~~|`[^`\n]*`|<!--.*?-->", "", text)
            names = re.findall(r"(?<!\S)@((?:\\ |[^\s\0])+)", prose)
            return [file.parent / name.replace("\\ ", " ") for name in names]
    return []
