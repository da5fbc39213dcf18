"""A project: a git repository with its clones, worktrees and subfolders."""

import re
from typing import NamedTuple

GENERAL = "general"
UNASSIGNED = "unassigned"


class Project(NamedTuple):
    id: str  # its remote, else its path when we first met it; or GENERAL or UNASSIGNED
    wing: str
    root: str = ""  # of the checkout in question
    remote: str = ""  # the first that it had, from which the team's wing is made
    main_root: str = ""  # differs from `root` in a worktree
    remotes: tuple[str, ...] = ()  # every name that its remote has had, this checkout's first
    aliases: tuple[str, ...] = ()  # the ids under which other chats of this repository are filed
    related: tuple[str, ...] = ()  # the names of this checkout's other remotes, such as `upstream`

    @property
    def ids(self) -> tuple[str, ...]:
        return (self.id, *self.aliases)


def wing_name(name: str) -> str:
    """A folder's name as MemPalace's own hooks spell it, so that both fill the same wing."""
    spelled = re.sub(r"[^\w.']|\.{2,}", "_", name.lower())
    return spelled[:100].strip("_.'") or "project"


def folder_name(path: str) -> str:
    """The last part of a path from any system."""
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2]
