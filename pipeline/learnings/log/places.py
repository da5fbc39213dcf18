"""Where a project's log is, and which hosts load it by themselves."""

import os
import re
from contextlib import suppress
from pathlib import Path

from pipeline import settings
from pipeline.base import links
from pipeline.base.errors import UserError
from pipeline.base.text import decode
from pipeline.hosts import HOSTS
from pipeline.privacy.scope import Scope

_MARKDOWN = (".md", ".markdown", ".mdc", ".mdx")
_MARKDOWN_BY_NAME = (".cursorrules", ".windsurfrules", ".clinerules", ".rules")
_IMPORT_DEPTH = 4


def log_path(scope: Scope) -> Path | None:
    """The real path of the file that holds the log or would. None if it may not be used."""
    root, name = scope.project.root, scope.settings.learnings_file
    if not (path := inside(root, name)):
        return None
    if is_plain_markdown(path, root):
        return path
    # A repository's settings and links are a stranger's, who may point them at `.env`.
    is_linked = path != Path(os.path.realpath(root), name.replace("\\", "/"))
    return path if not is_linked and _is_users_choice(scope) else None


def required_log_path(scope: Scope) -> Path:
    if path := log_path(scope):
        return path
    raise UserError(
        f"{scope.project.root}: {scope.settings.learnings_file!r} cannot hold the log, which "
        "needs a Markdown file with a plain name inside the repository, even after links are "
        "followed. Change `learnings_file`, or replace the link."
    )


def inside(root: Path | str, name: str) -> Path | None:
    """A file of a checkout, unless a link leads out of it: anyone may have written the link."""
    if not os.path.isabs(root) or "\0" in name:
        return None
    real_root = Path(os.path.realpath(root))
    path = links.resolve(real_root / name.replace("\\", "/"))
    if not path.is_relative_to(real_root) or (os.path.exists(path) and not os.path.isfile(path)):
        return None
    is_in_git = ".git" in map(str.lower, path.relative_to(real_root).parts)
    return None if is_in_git or links.text_target(path) else path


def is_plain_markdown(path: Path, root: Path | str) -> bool:
    """Whether it is a Markdown file whose name, written in an import, can mean nothing else."""
    name = path.relative_to(os.path.realpath(root)).as_posix()
    is_markdown = path.suffix.lower() in _MARKDOWN or path.name in _MARKDOWN_BY_NAME
    is_plain = all(each.isalnum() or each in " ._-+/" or not each.isascii() for each in name)
    return is_markdown and is_plain and name.isprintable()


def _is_users_choice(scope: Scope) -> bool:
    sections = filter(None, (scope.settings.projects or {}).values())
    chosen = {settings.load().learnings_file, *(each.get("learnings_file") for each in sections)}
    return scope.settings.learnings_file in chosen


def content_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def loaded_files(root: Path, host: str, *, in_this_chat: bool = False) -> set[Path]:
    """The real paths of what a host loads: in a chat that starts in `root`, or in this one."""
    if host not in HOSTS:
        return set()
    instructions = HOSTS[host].instructions(root)
    limit = os.path.realpath((in_this_chat and instructions.import_limit) or root)
    files = {root / name for name in instructions.files}
    loaded = set(map(_real, files))
    for _ in range(_IMPORT_DEPTH if instructions.import_pattern else 0):
        files = {
            each for file in files for each in _imports(file, root, instructions.import_pattern)
        }
        loaded |= {path for path in map(_real, files) if path.is_relative_to(limit)}
    return loaded


def is_loaded_in_this_chat(log: Path, root: Path, host: str) -> bool:
    return log in loaded_files(root, host, in_this_chat=True)


def imports_in(text: str, pattern: str) -> list[str]:
    if "@" not in text:
        return []
    prose = re.sub(r"(?s)```.*?```|~~~.*?~~~|`[^`\n]*`|<!--.*?-->", "", text)
    return [name.replace("\\ ", " ") for name in re.findall(pattern, prose)]


def _imports(file: Path, root: Path, pattern: str) -> list[Path]:
    with suppress(OSError, ValueError):
        # No host follows a link that was checked out as text.
        if (path := inside(root, str(file))) and path == _real(file):
            return [file.parent / name for name in imports_in(decode(path.read_bytes()), pattern)]
    return []


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
