"""What a person sees of the tasks before mining: one bar, and only if there is work."""

from contextlib import AbstractContextManager, ExitStack

from doit.reporter import ZeroReporter
from doit.task import Task

from pipeline.base.terminal import Progress, progress_bar
from pipeline.tasks.actions import Actions

FEW = 20  # transcripts, which are read sooner than a bar would load


class Reporter(ZeroReporter):  # type: ignore[misc]
    def __init__(self, actions: Actions) -> None:
        super().__init__(None, {})
        self._actions, self._shown = actions, ExitStack()
        self._converted = 0
        self._progress: Progress | None = None

    def execute_task(self, task: Task) -> None:
        if task.subtask_of == "convert":
            self._converted += 1
            if self._converted == FEW:
                self._progress = self._shown.enter_context(self._bar())
            if self._progress:
                report = self._actions.report
                done = report.converted + report.unchanged + report.excluded + len(report.skipped)
                self._progress.leave(report.found - done)
        elif task.name not in ("convert", "index"):
            self._shown.close()

    def complete_run(self) -> None:
        self._shown.close()

    def _bar(self) -> AbstractContextManager[Progress]:
        job, total = self._actions.job, self._actions.report.found
        return progress_bar("Reading transcripts", total, hidden=job.background)
