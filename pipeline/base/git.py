"""What a folder's git files say. They are read directly: a hook has no time to start git."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pipeline.base.remotes import DEEPEST_INCLUDE, is_like, names_of, normalise_remote, text_of

__all__ = ["Repository", "find_repository", "normalise_remote", "resolve_remote"]

_SYSTEM = "C:/Program Files/Git/etc/gitconfig" if os.name == "nt" else "/etc/gitconfig"
_Entry = tuple[str, str, str, str]  # of git's settings: a section, its name, a key, and its value


class Remotes(NamedTuple):
    own: tuple[str, ...] = ()  # the names of `origin`, or else of the first; the usual one first
    written: str = ""  # its name before any alias is resolved
    others: tuple[str, ...] = ()


class Beginning(NamedTuple):
    """The oldest entry in a repository's reflog."""

    commit: str = ""
    time: str = ""
    is_first: bool = False  # else git has expired earlier ones
    cloned_from: str = ""


class Repository(NamedTuple):
    root: Path  # of this checkout or worktree
    main_root: Path  # of the checkout that a worktree belongs to
    git_folder: Path
    common_folder: Path  # what its worktrees share

    @property
    def remote(self) -> str:
        return next(iter(self.remotes().own), "")

    def remotes(self) -> Remotes:
        entries = list(_entries([*_users_files(), f"{self.common_folder}/config"], self))
        urls = [
            (name, url)
            for section, name, key, url in entries
            if section == "remote" and key == "url" and url
        ]
        if not urls:
            return Remotes()
        own, *others = (url for _, url in sorted(urls, key=lambda each: each[0] != "origin"))
        rewrites = _rewrites(entries)
        other_names = (name for url in others for name in names_of(url, rewrites))
        return Remotes(names_of(own, rewrites), normalise_remote(own), tuple(other_names))

    def branch(self) -> str:
        """The branch that is checked out, or nothing for a detached head."""
        head = text_of(self.git_folder / "HEAD").removeprefix("ref: ")
        if head == "refs/heads/.invalid":
            from pipeline.base import reftable

            head = reftable.head(self.git_folder / "reftable")
        return head.removeprefix("refs/heads/") if head.startswith("refs/heads/") else ""

    def made(self) -> int:
        """When `git init` or `git clone` made it, in nanoseconds; 0 if nothing says.

        That tells one clone from all others, wherever it is moved and whatever its remotes become.
        """
        with suppress(OSError):
            return os.stat(self.common_folder / "description").st_mtime_ns
        return 0

    def beginning(self) -> Beginning:
        line, log = "", self.common_folder / "logs" / "HEAD"
        if os.path.isdir(tables := self.common_folder / "reftable"):
            from pipeline.base import reftable

            line = reftable.first_log_line(tables)
        elif os.path.isfile(log):
            with suppress(OSError), open(log, "rb") as file:
                line = file.readline(4096).decode(errors="replace")
        stamp, _, message = line.strip().partition("\t")
        if len(fields := stamp.split()) < 4:
            return Beginning()
        source = message.removeprefix("clone: from ") if message.startswith("clone: ") else ""
        return Beginning(fields[1], fields[-2], not fields[0].strip("0"), source)

    def sources(self) -> tuple[str, ...]:
        """The names of the remote that it was cloned from, for as long as its reflog has that."""
        return resolve_remote(normalise_remote(self.beginning().cloned_from))


def find_repository(folder: Path) -> Repository | None:
    for root in (folder, *folder.parents):
        marker = os.path.join(root, ".git")
        if not os.path.exists(marker):
            continue
        if os.path.isdir(marker):
            git_folder = Path(marker)
        elif (link := text_of(Path(marker))).startswith("gitdir:"):
            git_folder = Path(os.path.normpath(root / link.removeprefix("gitdir:").strip()))
        else:
            continue
        # A home folder kept in git for its dotfiles does not make one project of all below it.
        if root != folder and root == Path(os.path.realpath(Path.home())):
            return None
        common = Path(os.path.normpath(git_folder / text_of(git_folder / "commondir")))
        main_root = root if common == git_folder else _checkout_of(common)
        return Repository(root, main_root, git_folder, common)
    return None


def resolve_remote(text: str) -> tuple[str, ...]:
    """The names of a URL, or of a name, that comes without its repository."""
    if not text:
        return ()
    url = text if ":" in text else text.replace("/", ":", 1)
    return names_of(url, _rewrites(_entries(_users_files(), None)))


def _checkout_of(common: Path) -> Path:
    return common.parent if common.name.startswith(".") else common.with_suffix("")


def _rewrites(entries: Iterable[_Entry]) -> dict[str, str]:
    rules = [(prefix, base) for _, base, key, prefix in entries if key == "insteadof"]
    return dict(reversed(rules))


def _users_files() -> list[str]:
    home, variable = os.path.expanduser("~"), os.environ.get
    system = [] if variable("GIT_CONFIG_NOSYSTEM") else [variable("GIT_CONFIG_SYSTEM", _SYSTEM)]
    usual = [f"{variable('XDG_CONFIG_HOME') or f'{home}/.config'}/git/config", f"{home}/.gitconfig"]
    chosen = variable("GIT_CONFIG_GLOBAL")
    return system + (usual if chosen is None else [chosen])


def _entries(
    files: Iterable[str], repository: Repository | None, depth: int = 0
) -> Iterator[_Entry]:
    """What git's settings say of remotes, with the files that they include."""
    for file in files:
        for section, name, key, value in _entries_in(text_of(file)):
            if key != "path":
                yield section, name, key, value
            elif depth < DEEPEST_INCLUDE and (
                section == "include" or (repository and _holds(name, file, repository))
            ):
                yield from _entries([_beside(file, value)], repository, depth + 1)


def _beside(file: str, path: str) -> str:
    return os.path.join(os.path.dirname(file), os.path.expanduser(path))


def _entries_in(text: str) -> Iterator[_Entry]:
    section = name = ""
    for line in map(str.strip, text.replace("\\\n", "").splitlines()):
        if line.startswith("["):
            heading, _, line = line[1:].partition('"]' if '"]' in line else "]")
            section, _, name = heading.partition('"' if '"' in heading else ".")
            section = section.strip().lower()
        if section in ("remote", "url", "include", "includeif") and "=" in line:
            key, _, value = line.partition("=")
            yield section, name, key.strip().lower(), _unquoted(value)


def _unquoted(value: str) -> str:
    parts = value.replace("\\\\", "\\").split('"')
    for n in range(0, len(parts), 2):  # those outside quotes, where a comment may begin
        if (kept := parts[n].replace(";", "#").partition("#")[0]) != parts[n]:
            return "".join((*parts[:n], kept)).strip()
    return "".join(parts).strip()


def _holds(clause: str, file: str, repository: Repository) -> bool:
    """Whether the condition of an `includeIf` does."""
    condition, _, pattern = clause.partition(":")
    pattern += "*" if pattern.endswith("/") else ""
    if condition == "onbranch":
        return is_like(repository.branch(), pattern)
    if condition == "hasconfig":
        own = _entries_in(text_of(repository.common_folder / "config"))
        urls = (value for _, _, key, value in own if key == "url")
        return any(is_like(url, pattern.removeprefix("remote.*.url:")) for url in urls)
    if pattern.startswith(("~", "./", "/")):
        pattern = Path(os.path.realpath(_beside(file, pattern))).as_posix()
    elif not os.path.isabs(pattern):
        pattern = f"*/{pattern}"
    folder, pattern = repository.git_folder.as_posix(), pattern.replace("**/", "*")
    if condition == "gitdir/i":
        folder, pattern = folder.lower(), pattern.lower()
    return condition.startswith("gitdir") and is_like(folder, pattern)
