"""What a folder's git files say. They are read directly: a hook has no time to start git."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pipeline.base.text import decode

_URL = r"(?!file:)[\w+]+://(?:.*@)?([^/:]+)(?::\d+)?/([^?#]+).*"
_AS_FOR_SCP = r"(?:[^/]*@)?([^/:\\]{2,}):(?!//)(.+)"
_BARE = r"([\w-]+(?:\.[\w-]+)+)/(.+)"


class Repository(NamedTuple):
    root: Path  # of this checkout or worktree
    main_root: Path  # of the checkout that a worktree belongs to
    git_folder: Path
    remote: str  # as `normalise_remote` writes it; empty without one

    def branch(self) -> str:
        """The branch that is checked out, or nothing for a detached head."""
        head = _read(self.git_folder / "HEAD")
        branch = head.removeprefix("ref: refs/heads/")
        return "" if branch in (head, ".invalid") else branch

    def birthmark(self) -> str:
        """The oldest commit in its reflog, which tells a repository that has been moved."""
        with suppress(OSError, IndexError), open(self.git_folder / "logs" / "HEAD", "rb") as log:
            return log.readline(200).split()[1].decode(errors="replace")
        return ""


def find_repository(folder: Path) -> Repository | None:
    for root in (folder, *folder.parents):
        marker = root / ".git"
        if os.path.isdir(marker):
            git_folder = marker
        elif (link := _read(marker)).startswith("gitdir:"):
            git_folder = Path(os.path.normpath(root / link.removeprefix("gitdir:").strip()))
        else:
            continue
        # A home folder kept in git for its dotfiles does not make one project of all below it.
        if root != folder and root == Path(os.path.realpath(Path.home())):
            return None
        common = Path(os.path.normpath(git_folder / _read(git_folder / "commondir")))
        main_root = root if common == git_folder else _checkout_of(common)
        return Repository(root, main_root, git_folder, _remote(_read(common / "config")))
    return None


def normalise_remote(url: str) -> str:
    """`host/owner/name`, however it was cloned, without credentials. A local path gives nothing."""
    if not url:  # as for every hook, which is spared compiling the patterns
        return ""
    match = "://" in url and re.fullmatch(_URL, url)
    match = match or re.fullmatch(_AS_FOR_SCP, url)
    match = match or re.fullmatch(_BARE, url)
    return f"{match[1]}/{match[2].strip('/').removesuffix('.git')}".lower() if match else ""


def _checkout_of(common: Path) -> Path:
    return common.parent if common.name.startswith(".") else common.with_suffix("")


def _remote(config: str) -> str:
    """That of `origin`, or else the first."""
    urls: dict[str, str] = {}
    section = ""
    for line in map(str.strip, config.splitlines()):
        key, _, value = line.partition("=")
        if line.startswith("["):
            section = " ".join(line[1:].partition("]")[0].lower().split())
        elif section.startswith("remote ") and key.rstrip().lower() == "url":
            for url in value.replace('"', " ").split()[:1]:
                urls.setdefault(section, url)
    return normalise_remote(urls.get('remote "origin"') or next(iter(urls.values()), ""))


def _read(path: Path) -> str:
    with suppress(OSError, ValueError):
        return decode(path.read_bytes()).strip()
    return ""
