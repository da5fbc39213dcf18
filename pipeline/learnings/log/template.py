"""What an install adds to a workspace's instruction files, and how it is taken out again."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from pipeline.base import folders, links
from pipeline.base.errors import UserError
from pipeline.base.text import decode_exactly, encode_like
from pipeline.hosts import HOSTS
from pipeline.learnings.log import places, table
from pipeline.privacy.scope import Scope

_MANAGED = (
    r"(?s)<!-- palace-keeper:begin -->(?:(?!<!-- palace-keeper:).)*<!-- palace-keeper:end -->"
)
_BEFORE_A_TOOL = r"(?=\.(?:extract_and_save_learnings|check_learning_exists))"
# Zed loads only the first instruction file that it finds, and Copilot's comes before these.
_AFTER_OURS_IN_ZED = ("AGENT.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md")


def planned_log(log: Path) -> tuple[bytes, str]:
    """The log's file as an install leaves it, and the file that it now points Zed to, if any."""
    existing = places.content_of(log)
    text, hidden = decode_exactly(with_log(existing)), _hidden_from_zed(log)
    if not table.find(text):
        raise UserError(f"{log} ends inside a code block or comment. Close it first.")
    links.require_folder_for(log)
    start = _like(text, _new_file())
    is_ours = text.startswith(start)  # a file that we did not create is the user's choice
    if not (hidden and is_ours):
        return encode_like(text, existing), ""
    return encode_like(_like(text, _new_file(hidden)) + text.removeprefix(start), existing), hidden


def planned_imports(scope: Scope, hosts: Iterable[str]) -> dict[Path, bytes | None]:
    """The new content of each file through which one of these hosts is to import the log.

    An import of ours that may no longer stand is taken out. The host then gets the brief's rows.
    """
    root, log = Path(os.path.realpath(scope.project.root)), places.log_path(scope)
    planned = {}
    for host, path in import_files(scope.project.root, hosts).items():
        existing = places.content_of(path)
        content = _without_import(existing)
        if log and _may_import(log, root, host, content):
            if log in places.loaded_files(root, host):
                continue
            text = _appended(decode_exactly(content), _import_block(log, path))
            content = encode_like(text, existing)
        if content != existing and path != log:
            planned[path] = content
    return planned


def planned_removals(workspace: Path, scope: Scope) -> dict[Path, bytes | None]:
    """The inverse of an install. None stands for a file that holds nothing but our own text."""
    root = scope.project.root or workspace
    log = places.inside(root, scope.settings.learnings_file)
    planned: dict[Path, bytes | None] = {}
    for path in filter(None, (log, *import_files(root, HOSTS).values())):
        if (old := places.content_of(path)) and (new := without_log(old)) != old:
            planned[path] = new
    return planned


def import_files(root: Path | str, hosts: Iterable[str]) -> dict[str, Path]:
    """By host, the real path of the file in which an import of ours may stand."""
    names = {host: HOSTS[host].instructions(Path(root)).import_file for host in hosts}
    paths = {host: places.inside(root, name) for host, name in names.items() if name}
    return {host: path for host, path in paths.items() if path}


def with_log(existing: bytes | None) -> bytes:
    """The file with the protocol and a table. Whatever it has of either stays as it is."""
    text = _new_file() if existing is None else decode_exactly(existing)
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
    if not text or text in (_like(text, _new_file(name)) for name in ("", *_AFTER_OURS_IN_ZED)):
        return None
    return encode_like(text, existing)


def _has_a_protocol(text: str) -> bool:
    return any(table.sections_titled(table.blocks_of(text), "memory persistence protocol"))


def _new_file(hidden: str = "") -> str:
    """How an instruction file that we create starts."""
    pointer = _template("pointer").format(name=hidden) + "\n" if hidden else ""
    return _template("practices").replace("\n\n", f"\n\n{pointer}", 1)


def _hidden_from_zed(log: Path) -> str:
    """The name of the instruction file that Zed would load if it were not for this one."""
    if log.parts[-2:] != (".github", "copilot-instructions.md"):
        return ""
    paths = {name: places.inside(log.parents[1], name) for name in _AFTER_OURS_IN_ZED}
    others = ((name, path) for name, path in paths.items() if path and path != log)
    return next((name for name, path in others if _without_import(places.content_of(path))), "")


def _may_import(log: Path, root: Path, host: str, content: bytes | None) -> bool:
    """Whether an import, added to `content`, gives this host the log and gives nothing else."""
    instructions = HOSTS[host].instructions(root)
    path = root / instructions.import_file
    is_link = links.resolve(path) != path or links.target_in(content or b"", path.parent)
    is_shared = any(path in places.loaded_files(root, other) for other in HOSTS if other != host)
    read_back = places.imports_in(_import_block(log, path), instructions.import_pattern)
    return (
        instructions.import_file in instructions.files
        and not (is_link or is_shared)
        and places.is_plain_markdown(log, root)
        and [Path(os.path.normpath(path.parent / name)) for name in read_back] == [log]
    )


def _import_block(log: Path, importer: Path) -> str:
    name = os.path.relpath(log, importer.parent).replace(os.sep, "/").replace(" ", "\\ ")
    return _template("import").format(path=name if name.startswith("../") else f"./{name}")


def _without_import(existing: bytes | None) -> bytes | None:
    text = decode_exactly(existing)
    for managed in re.finditer(_MANAGED, text):
        if re.match(r"<!--.*-->\s+@", managed[0]):
            rest = _cut(text, *managed.span())
            return encode_like(rest, existing) if rest else None
    return existing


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
