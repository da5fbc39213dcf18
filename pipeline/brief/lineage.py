"""The checked-out branch and the one that it came from, by the names that the index has for them.

Git's name for a branch may hold a secret or an erased text, so it is only ever compared.
"""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pipeline.base.git import find_repository

NEW_BRANCH = "*"  # stands for any without a history; git allows no such name
_READ = 200_000  # bytes of a reflog


class Lineage(NamedTuple):
    branch: str
    parent: str = ""  # empty if git does not say, or no chat was held on it

    @property
    def name(self) -> str:
        """All new branches from one parent get the same brief."""
        return self.branch + self.parent if self.branch == NEW_BRANCH else self.branch


def of(root: str, branch: str, known: Collection[str]) -> Lineage:
    own, parent = _known_as(branch, known), _known_as(_parent(root, branch), known)
    return Lineage(own, "" if parent in (own, NEW_BRANCH) else parent)


def _known_as(name: str, known: Collection[str]) -> str:
    if not name or name in known:
        return name
    for each in known:
        # No branch has a bracket in its name, so this is where text was taken out.
        *parts, last = re.split(r"\[[A-Z]+\]", each) if "[" in each else [each]
        if parts and re.fullmatch(".+".join(map(re.escape, (*parts, last))), name):
            return each
    return NEW_BRANCH


def _parent(root: str, branch: str) -> str:
    """As the reflogs have it."""
    repository = find_repository(Path(root)) if root and branch else None
    if not repository:
        return ""
    created = _text_of(repository.common_folder / "logs/refs/heads" / branch).partition("\n")[0]
    stamp, _, start = created.partition("\tbranch: Created from ")
    if start != "HEAD":
        start = start.removeprefix("refs/heads/").removeprefix("refs/remotes/")
        return start.removeprefix("origin/").removeprefix("upstream/")
    commit = stamp.partition(" ")[2].partition(" ")[0]
    for line in _text_of(repository.git_folder / "logs/HEAD", from_end=True).split("\n"):
        if line.endswith(f" to {branch}") and line.startswith(f"{commit} {commit} "):
            return line.partition("\tcheckout: moving from ")[2].partition(" ")[0]
    return ""


def _text_of(log: Path, *, from_end: bool = False) -> str:
    with suppress(OSError, ValueError):
        if os.path.isfile(log):
            with open(log, "rb") as file:
                file.seek(max(0, os.path.getsize(log) - _READ) if from_end else 0)
                return file.read(_READ).decode(errors="replace")
    return ""
