"""Files that we do not parse, and that may still hold text: damaged ones, and conflict copies."""

import json
import re
from pathlib import Path

from pipeline.archive import ledger
from pipeline.archive.projects import ids_of
from pipeline.base import folders
from pipeline.base.files import write_private
from pipeline.base.text import decode
from pipeline.learnings import stored
from pipeline.privacy.targets import Target
from pipeline.scrub import scrub
from pipeline.views.table import ask_for_purge

_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\"}


def scrub_all() -> None:
    """What the rules find nothing in stays as it is, since it may be a chat's last copy."""
    for path in _files():
        text = _unescaped(_text_of(path))
        if (cleaned := scrub(text)) != text:
            ask_for_purge()
            write_private(path, cleaned)


def damaged_files_with(target: Target) -> list[Path]:
    """They cannot be read, so one that may hold any of it counts."""
    return [path for path in _files() if _may_hold(path, target)]


def _files() -> list[Path]:
    return [*folders.damaged().glob("*"), *ledger.conflict_copies(stored.PAGE)]


def _may_hold(path: Path, target: Target) -> bool:
    content = _text_of(path)
    if target.text:
        return any(target.without_text(text) != text for text in (content, _unescaped(content)))
    if target.activity:
        return '"activity": [' in content and _may_hold(path, Target(span=target.activity))
    if target.span:
        ids = (json.dumps(each, ensure_ascii=False) for each in ids_of(target.span.project))
        is_named = any(each in content for each in ids)
        return not target.span.project or is_named or '"project"' not in content
    return any(
        path.name.startswith(key.replace("/", ".")) or f'"{key}"' in content
        for key in target.sessions
    )


def _unescaped(content: str) -> str:
    """Rules and people know text, and would miss what follows JSON's `\\n`."""
    return re.sub(r"\\(.)", lambda match: _ESCAPED.get(match[1], match[0]), content)


def _text_of(path: Path) -> str:
    return decode(path.read_bytes())
