"""Looking after logs: which ones we may write unasked, reading one again, and warnings."""

import os
from collections.abc import Callable
from pathlib import Path

from pipeline.archive import ledger, projects
from pipeline.base import times
from pipeline.base.errors import UserError, describe
from pipeline.base.text import decode_exactly
from pipeline.learnings import stored
from pipeline.learnings.log import places, snapshot
from pipeline.privacy.scope import Scope, scope_of

__all__ = ["adopt", "refresh", "release", "rewrite_stored", "warnings"]


def adopt(workspace: Path) -> None:
    """From now on, what is typed after "remember this:" here goes into the workspace's log."""
    _record_adoption(workspace)
    refresh(scope_of(workspace.absolute()))


def refresh(scope: Scope) -> None:
    """Parse the log again if it has changed, so that `prepared` has every row."""
    log = places.log_path(scope)
    if log and not scope.settings.excluded and not snapshot.is_current(log):
        from pipeline.learnings.log import logfile  # with the scrub rules, which are slow to load

        logfile.prepare(logfile.read(log))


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


def rewrite_stored(change: Callable[[str], str]) -> int:
    """Apply `change` to the text in our own folder. Returns how many learnings it changed."""
    snapshot.rewrite_all(change)
    with stored.editing() as records:
        before = [record.learning for record in records]
        after = [old.with_texts(change)._replace(date=old.date) for old in before]
        ids = {old.id: new.id for old, new in zip(before, after, strict=True)}
        records[:] = [
            record._replace(
                learning=new, replaced_by=ids.get(record.replaced_by, record.replaced_by)
            )
            for record, new in zip(records, after, strict=True)
        ]
    return sum(old != new for old, new in zip(before, after, strict=True))


def _tokens(line: str) -> int:
    """About four ASCII characters make a token, and one of most other alphabets."""
    narrow = len(line.encode("ascii", errors="ignore"))
    return narrow // 4 + len(line) - narrow


PAGE = "learning-logs"


def _record_adoption(workspace: Path) -> None:
    with ledger.editing(PAGE) as entries:
        entries.setdefault(_root_of(workspace), times.now())


def release(workspace: Path) -> None:
    with ledger.editing(PAGE) as entries:
        entries.pop(_root_of(workspace), None)


def adopted_roots() -> list[str]:
    return list(ledger.read(PAGE))


def is_adopted(scope: Scope, time: str) -> bool:
    """Whether what was said at this time belongs in the log. Worktrees share an install."""
    entries = ledger.read(PAGE)
    checkouts = (scope.project.root, scope.project.main_root)
    # Some hosts give times in whole seconds.
    return any(root in entries and entries[root][:19] <= time[:19] for root in checkouts)


def _root_of(workspace: Path) -> str:
    return projects.identify(os.path.abspath(workspace)).root
