"""Where a project's log is, and the text of an instruction file."""

import codecs
import os
from pathlib import Path

from pipeline.errors import UserError
from pipeline.scope import Scope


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


def decode(content: bytes | None) -> str:
    """Text from which `encode` makes the same bytes, byte order mark and stray ones included."""
    return (content or b"").decode(*_codec(content))


def encode(text: str, *, like: bytes | None) -> bytes:
    return text.encode(*_codec(like))


def _codec(content: bytes | None) -> tuple[str, str]:
    wide = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    if content and content[:2] in wide and len(content) % 2 == 0:
        return wide[content[:2]], "surrogatepass"
    return "utf-8", "surrogateescape"
