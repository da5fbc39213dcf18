"""Links that git checked out as text, and other files that stand where we are to write.

With `core.symlinks=false`, its default on Windows, git writes a link as a file that holds the
target's path. Whatever is added to that file is committed as a broken link.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from pipeline.base.errors import UserError

_LONGEST_TARGET = 260  # bytes
_MOST_HOPS = 8


def target_in(content: bytes, folder: Path) -> str:
    """The path that a file of this folder stands for, if its content is that of a link."""
    if not 0 < len(content) <= _LONGEST_TARGET or b"\n" in content or b"\0" in content:
        return ""
    target = content.decode(errors="replace")
    is_path = re.fullmatch(r"\.\.?/\S+|[\w./-]+\.(md|json|toml)", target)
    return target if is_path or (target.strip() and os.path.lexists(folder / target)) else ""


def text_target(path: Path) -> str:
    """The path that this file stands for, if it is a link that was checked out as text."""
    with suppress(OSError, ValueError):
        if path.is_file() and path.stat().st_size <= _LONGEST_TARGET:
            return target_in(path.read_bytes(), path.parent)
    return ""


def resolve(path: Path) -> Path:
    """The real path, through links of both kinds. In a loop, it is one of the links."""
    real = Path(os.path.realpath(path))
    for _ in range(_MOST_HOPS):
        if not (target := text_target(real)):
            break
        real = Path(os.path.realpath(real.parent / target))
    return real


def refuse_text_link(path: Path) -> None:
    if text_target(path):
        raise UserError(
            f"{path} is a link that git checked out as text, and is left alone. "
            "Run `git config core.symlinks true` and check it out again, or install with --user."
        )


def require_folder_for(path: Path) -> None:
    """Raise if something other than a folder stands where one of this path's folders belongs."""
    nearest = next((folder for folder in path.parents if os.path.lexists(folder)), None)
    if nearest is None or nearest.is_dir():
        return
    refuse_text_link(nearest)
    if not nearest.exists():
        raise UserError(f"{nearest} is a link to nothing. Remove it, then try again.")
    if nearest.stat().st_size:
        raise UserError(f"{nearest} is a file, where a folder is needed. Move it, then try again.")
    raise UserError(
        f"{nearest} is an empty file, where a folder is needed. Delete it, then try again."
    )
