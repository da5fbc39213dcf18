"""Looking after logs: which ones we may write unasked, reading one again, and warnings."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pipeline.archive import ledger, projects
from pipeline.base import times
from pipeline.base.errors import UserError, describe
from pipeline.base.text import decode_exactly
from pipeline.learnings.log import places, snapshot
from pipeline.privacy.scope import Scope, scope_of

PAGE = "learning-logs"  # the workspaces whose log we may write unasked, each with since when


def adopt(workspace: Path) -> None:
    """From now on, what is typed after "remember this:" here goes into the workspace's log."""
    with ledger.editing(PAGE) as entries:
        entries.setdefault(_root_of(workspace), times.now())
    refresh(scope_of(workspace.absolute()))


def refresh(scope: Scope) -> None:
    """Parse the log again if it has changed, so that hooks have every row."""
    log = places.log_path(scope)
    if log and not scope.settings.excluded and not snapshot.is_current(log):
        _parse(log)


def changed_logs(folders: Iterable[str] | None = None) -> list[Path]:
    """The logs of these folders' projects, or of all, that hooks do not have as they are."""
    if folders is None:
        checkouts = (project for known in projects.known().values() for project in known)
        folders = {project.root for project in checkouts}.union(ledger.read(PAGE))
    logs = set()
    for folder in filter(os.path.isdir, folders):
        with suppress(UserError):  # broken settings are reported where they are needed
            scope = scope_of(folder)
            if not scope.settings.excluded and (log := places.log_path(scope)):
                logs.add(log)
    return sorted(log for log in logs if os.path.isfile(log) and not snapshot.is_current(log))


def read_again(logs: Iterable[Path]) -> Iterator[str]:
    """Yields what is wrong with those that cannot be read."""
    for log in logs:
        try:
            _parse(log)
        except (UserError, OSError) as error:
            yield describe(error)


def warnings(scope: Scope) -> list[str]:
    from pipeline.learnings.log import table

    if scope.settings.excluded or not scope.project.root:
        return []
    try:
        path = places.required_log_path(scope)
        text = decode_exactly(places.content_of(path))
    except (UserError, OSError) as error:
        return [describe(error)]
    lines, log = table.lines_of(text), table.find(text)
    tokens = sum(_tokens(lines[row.line]) for row in log.rows) if log else 0
    if tokens <= scope.settings.learnings_tokens:
        return []
    return [
        f"The log in {path} takes about {tokens:,} tokens of every chat, and its budget is "
        f"{scope.settings.learnings_tokens:,}. Delete old rows, or raise `learnings_tokens`."
    ]


def _tokens(line: str) -> int:
    """About four ASCII characters make a token, and one of most other alphabets."""
    narrow = len(line.encode("ascii", errors="ignore"))
    return narrow // 4 + len(line) - narrow


def release(workspace: Path) -> None:
    with ledger.editing(PAGE) as entries:
        entries.pop(_root_of(workspace), None)


def is_adopted(scope: Scope, time: str) -> bool:
    """Whether what was said at this time belongs in the log. Worktrees share an install."""
    entries = ledger.read(PAGE)
    checkouts = (scope.project.root, scope.project.main_root)
    # Some hosts give times in whole seconds.
    return any(root in entries and entries[root][:19] <= time[:19] for root in checkouts)


def _root_of(workspace: Path) -> str:
    return projects.identify(os.path.abspath(workspace)).root


def _parse(log: Path) -> None:
    from pipeline.learnings.log import logfile  # with the scrub rules, which are slow to load

    logfile.prepare(logfile.read(log))
