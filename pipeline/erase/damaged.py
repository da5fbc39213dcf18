"""Text of ours that is in no archived session: what damage or a killed run has left."""

import json
import re
from collections.abc import Iterable
from itertools import product
from pathlib import Path

from pipeline import settings, views
from pipeline.archive import store
from pipeline.base import folders
from pipeline.base.files import clear_partial_files, write_private
from pipeline.privacy.targets import Target
from pipeline.scrub import scrub
from pipeline.views.palace import record, shelf
from pipeline.views.palace.program import own_palace

_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\"}


def scrub_all() -> None:
    """What the rules find nothing in stays as it is, since it may be a chat's last copy."""
    clear_partial_files(folders.home(), and_below=True)
    for path in store.damaged_folder().glob("*"):
        text = _unescaped(_text_of(path))
        if (cleaned := scrub(text)) != text:
            views.ask_for_purge()
            write_private(path, cleaned)
    shelved = shelf.by_session(folders.segments())
    for key in shelved.keys() - store.stamps().keys():
        if tainted := [path for path in shelved[key] if scrub(text := _text_of(path)) != text]:
            views.ask_for_purge()
            shelf.retire(tainted, wanted={})


def retire_lost_segments(keys: Iterable[str]) -> None:
    """If `segments/` was deleted, no file says which drawers these sessions have in the palace."""
    palace = own_palace(settings.load())
    if record.identity(palace) and not record.load(palace).identity:
        intake = palace.intake()
        for session in store.sessions(keys):
            wing = intake.wing_of(session.key, session.project, session.wing) or session.wing
            for mode, segment in product(("exchange", "general"), intake.cut(session, 0)):
                shelf.retire([palace.shelf / mode / wing / segment.name], wanted={})


def damaged_files_with(target: Target) -> list[Path]:
    """They cannot be read, so one that may hold any of it counts."""
    return [path for path in store.damaged_folder().glob("*") if _may_hold(path, target)]


def _may_hold(path: Path, target: Target) -> bool:
    content = _text_of(path)
    if target.text:
        return any(target.without_text(text) != text for text in (content, _unescaped(content)))
    if target.span:
        project = json.dumps(target.span.project, ensure_ascii=False)
        return not target.span.project or project in content or '"project"' not in content
    return path.name.startswith(tuple(f"{key.replace('/', '.')}." for key in target.sessions))


def _unescaped(content: str) -> str:
    """Rules and people know text, and would miss what follows JSON's `\\n`."""
    return re.sub(r"\\(.)", lambda match: _ESCAPED.get(match[1], match[0]), content)


def _text_of(path: Path) -> str:
    return path.read_bytes().decode(errors="replace")
