"""A progress bar, for a person who waits at a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Progress:
    def __init__(self, total: int, show: Callable[[int], None]) -> None:
        self.total, self.done, self.show = total, 0, show

    def advance(self) -> None:
        self.done = min(self.done + 1, self.total)
        self.show(self.done)

    def leave(self, remaining: int) -> None:
        """Catch up with what was passed over in silence."""
        self.done = max(self.done, self.total - remaining)
        self.show(self.done)


@contextmanager
def progress_bar(label: str, total: int, *, hidden: bool) -> Iterator[Progress]:
    if hidden or not total or not sys.stderr.isatty():
        yield Progress(total, lambda done: None)
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with progress.Progress(
        label,
        *columns,
        "left",
        console=Console(stderr=True),
        refresh_per_second=2,
        speed_estimate_period=180,
        transient=True,
    ) as bar:
        task = bar.add_task("", total=total)
        yield Progress(total, lambda done: bar.update(task, completed=done))
