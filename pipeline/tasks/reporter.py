"""What a person sees of the tasks: a bar while there is much to do, or else doit's own lines."""

from contextlib import ExitStack
from typing import TextIO

from doit.exceptions import BaseFail, TaskFailed
from doit.reporter import ZeroReporter
from doit.task import Task

from pipeline.base import parallel
from pipeline.base.errors import UserError
from pipeline.base.terminal import Progress, progress_bar
from pipeline.tasks.actions import Actions

FEW = 20  # subtasks, which are done sooner than a bar would load
LABELS = {"convert": "Reading transcripts", "derive": "Indexing sessions"}


class Reporter(ZeroReporter):  # type: ignore[misc]
    def __init__(self, actions: Actions, lines: TextIO | None = None) -> None:
        """With `lines`, each task is named there, and there is no bar."""
        super().__init__(None, {})
        self._is_hidden, self._lines = actions.job.background or bool(lines), lines
        self._tasks: dict[str, Task] = {}
        self._shown = ExitStack()
        self._progress: Progress | None = None
        self._done = self._executed = 0

    def initialize(self, tasks: dict[str, Task], selected: list[str]) -> None:
        self._tasks = tasks

    def get_status(self, task: Task) -> None:
        if task.subtask_of in LABELS:
            self._done += 1
        else:
            self._shown.close()
            self._progress, self._done, self._executed = None, 0, 0

    def execute_task(self, task: Task) -> None:
        if self._lines and task.actions:
            print(f".  {task.name}", file=self._lines, flush=True)
        if task.subtask_of in LABELS:
            self._executed += 1
            if self._executed == FEW:
                total = sum(each.subtask_of == task.subtask_of for each in self._tasks.values())
                bar = progress_bar(LABELS[task.subtask_of], total, hidden=self._is_hidden)
                self._progress = self._shown.enter_context(bar)
            if self._progress:
                self._progress.leave(self._progress.total - self._done)

    def skip_uptodate(self, task: Task) -> None:
        if self._lines:
            print(f"-- {task.name}", file=self._lines)

    def skip_ignore(self, task: Task) -> None:
        """doit would pass over all that depends on it too, and call that a success."""
        raise UserError(
            f"The task `{task.name}` is set aside by `doit ignore`, so all that needs it stopped. "
            f"Undo that with `doit forget {task.name}`, in palace-keeper's checkout."
        )

    def add_failure(self, task: Task, failure: BaseFail) -> None:
        """Only the goal is meant to fail. The text of any other error could quote a chat."""
        if not isinstance(failure, TaskFailed):
            raise UserError(f"The task `{task.name}` broke off. Please report this as a bug.")

    def complete_run(self) -> None:
        parallel.stop()
        self._shown.close()
