"""Showing a plan, or carrying it out and saying what it did."""

from pathlib import Path

from pipeline.base import terminal
from pipeline.workspace import launcher
from pipeline.workspace.plan import Change, Plan


def show(plan: Plan) -> None:
    print(terminal.inert(plan.diff()), end="")
    print(f"Dry run: {terminal.counted(len(plan.changes), 'file')} would change.")


def list_changes(done: list[Change]) -> None:
    for change in done:
        is_note = change.path.parent == launcher.folder() and change.path != launcher.path()
        if not is_note or change.verb == "Changed":
            print(f"{change.verb} {terminal.inert(_shortened(change.path))}")


def tell(plan: Plan) -> int:
    """The notices and the problems. Returns the exit status."""
    for notice in plan.notices:
        terminal.warn(f"Note: {notice}")
    for problem in plan.problems:
        terminal.warn(f"Not done: {problem}")
    return 1 if plan.problems else 0


def _shortened(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
