"""What the installer, `status`, `scrub` and `erase` need from the learnings."""

from collections.abc import Callable
from pathlib import Path

from pipeline.errors import UserError, describe
from pipeline.learnings import adoption, kept, places, snapshot
from pipeline.learnings.adoption import release
from pipeline.scope import Scope, scope_of

__all__ = ["adopt", "refresh", "release", "rewrite_stored", "warnings"]


def adopt(workspace: Path) -> None:
    """From now on, what is typed after "remember this:" here goes into the workspace's log."""
    adoption.adopt(workspace)
    refresh(scope_of(workspace.absolute()))


def refresh(scope: Scope) -> None:
    """Parse the log again if it has changed, so that `prepared` has every row."""
    log = places.log_path(scope)
    if log and not scope.settings.excluded and not snapshot.is_current(log):
        from pipeline.learnings import logfile  # with the scrub rules, which are slow to load

        logfile.prepare(logfile.read(log))


def warnings(scope: Scope) -> list[str]:
    from pipeline.learnings import markdown, table  # `recall` loads this module, and not these

    if scope.settings.excluded or not scope.project.root:
        return []
    try:
        path = places.required_log_path(scope)
        text = places.decode(places.content_of(path))
    except (UserError, OSError) as error:
        return [describe(error)]
    lines, log = markdown.lines_of(text), table.find(text)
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
    with kept.editing() as records:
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
