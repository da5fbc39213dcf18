"""The ledger's list of workspaces whose log we may write unasked, each with since when."""

import os
from pathlib import Path

from pipeline import times
from pipeline.archive import ledger, projects
from pipeline.scope import Scope

PAGE = "learning-logs"


def adopt(workspace: Path) -> None:
    with ledger.editing(PAGE) as entries:
        entries.setdefault(_root_of(workspace), times.now())


def release(workspace: Path) -> None:
    with ledger.editing(PAGE) as entries:
        entries.pop(_root_of(workspace), None)


def roots() -> list[str]:
    return list(ledger.read(PAGE))


def covers(scope: Scope, time: str) -> bool:
    """Whether what was said at this time belongs in the log. Worktrees share an install."""
    entries = ledger.read(PAGE)
    checkouts = (scope.project.root, scope.project.main_root)
    # Some hosts give times in whole seconds.
    return any(root in entries and entries[root][:19] <= time[:19] for root in checkouts)


def _root_of(workspace: Path) -> str:
    return projects.identify(os.path.abspath(workspace)).root
