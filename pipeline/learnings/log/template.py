"""What an install adds to a workspace's instruction files, and how it is taken out again."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from pipeline.base import folders
from pipeline.base.errors import UserError
from pipeline.base.text import decode_exactly, encode_like
from pipeline.learnings.log import places, table
from pipeline.privacy.scope import Scope

_MANAGED = (
    r"(?s)<!-- palace-keeper:begin -->(?:(?!<!-- palace-keeper:).)*<!-- palace-keeper:end -->"
)
_BEFORE_A_TOOL = r"(?=\.(?:extract_and_save_learnings|check_learning_exists))"


def planned_edits(workspace: Path, scope: Scope, host_names: Iterable[str]) -> dict[Path, bytes]:
    """The new content of each instruction file that an install changes."""
    if scope.settings.excluded:
        return {}
    root, log = Path(scope.project.root or workspace), places.required_log_path(scope)
    planned = {log: with_log(places.content_of(log))}
    if not table.find(decode_exactly(planned[log])):
        raise unclosed(log)
    for host in set(host_names) & places.IMPORTING_FILE.keys():
        path = places.inside(root, places.IMPORTING_FILE[host])
        if path and path != log and not places.is_loaded(log, root, host):
            planned[path] = _with_import(places.content_of(path), os.path.relpath(log, path.parent))
    return {path: new for path, new in sorted(planned.items()) if new != places.content_of(path)}


def planned_removals(workspace: Path, scope: Scope) -> dict[Path, bytes | None]:
    """The inverse. None stands for a file that holds nothing but our own text."""
    root = scope.project.root or workspace
    names = (scope.settings.learnings_file, *places.IMPORTING_FILE.values())
    planned: dict[Path, bytes | None] = {}
    for path in filter(None, (places.inside(root, name) for name in names)):
        if (old := places.content_of(path)) and (new := without_log(old)) != old:
            planned[path] = new
    return planned


def with_log(existing: bytes | None) -> bytes:
    """The file with the protocol and a table. Whatever it has of either stays as it is."""
    text = _template("practices") if existing is None else decode_exactly(existing)
    if _has_a_protocol(text):
        text = re.sub(f"canon[_-]keeper{_BEFORE_A_TOOL}", "palace-keeper", text)
    else:
        text = _appended(text, _template("protocol"))
    if not (log := table.find(text)):
        text = _appended(text, _template("log"))
    elif not log.columns:
        text = table.edited(text, log, add=())
    return encode_like(text, existing)


def without_log(existing: bytes | None) -> bytes | None:
    """The file without what an install added. A log that has rows stays."""
    text = decode_exactly(existing)
    if not (managed := re.search(_MANAGED, text)):
        # Canon Keeper's server comes back with an uninstall, so its protocol must name it again.
        restored = re.sub(f"palace-keeper{_BEFORE_A_TOOL}", "canon_keeper", text)
        is_taken_over = restored != text and _has_a_protocol(text)
        return encode_like(restored, existing) if is_taken_over else existing
    log, empty_log = table.find(text), _like(text, _template("log")).rstrip()
    start = text.find(empty_log, managed.end())
    if log and start >= 0 and log.end == len(table.lines_of(text[: start + len(empty_log)])):
        text = _cut(text, start, start + len(empty_log))
    text = _cut(text, *managed.span())
    if not text or text == _like(text, _template("practices")):
        return None
    return encode_like(text, existing)


def unclosed(path: Path) -> UserError:
    """Why a file can have no log even after one was appended."""
    return UserError(f"{path} ends inside a code block or comment. Close it first.")


def _has_a_protocol(text: str) -> bool:
    return any(table.sections_titled(table.blocks_of(text), "memory persistence protocol"))


def _with_import(existing: bytes | None, log: str) -> bytes:
    path = (log if log.startswith("..") else f"./{log}").replace(os.sep, "/").replace(" ", "\\ ")
    text = decode_exactly(without_log(existing))  # the log may have moved since the last install
    return encode_like(_appended(text, _template("import").format(path=path)), existing)


def _appended(text: str, block: str) -> str:
    """After a blank line. A file without a last line end stays so, which lets `_cut` undo this."""
    if not text.removeprefix("\ufeff"):
        return text + block
    if text.endswith(("\n", "\r")):
        return text + _like(text, f"\n{block}")
    return text + _like(text, f"\n\n{block.rstrip()}")


def _cut(text: str, start: int, end: int) -> str:
    before, after = text[:start], text[end:]
    if not before.removeprefix("\ufeff"):
        return before + re.sub(r"\A(?:\r\n|\r|\n){1,2}", "", after)
    newline = table.newline_of(text)
    if before.endswith(newline * 2):
        return before.removesuffix(newline * 2) + after
    return before + after.removeprefix(newline)


def _like(text: str, block: str) -> str:
    return block.replace("\n", table.newline_of(text))


def _template(name: str) -> str:
    return folders.bundled("configs", "templates", "instructions", f"{name}.md").read_text("utf-8")
