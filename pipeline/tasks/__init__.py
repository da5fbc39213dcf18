"""The pipeline as doit tasks. `rules.py` is the architecture; this runs it for a job."""

from collections.abc import Iterable
from dataclasses import replace

from doit.control import TaskControl
from doit.dependency import Dependency, TimestampChecker
from doit.loader import load_tasks
from doit.runner import Runner

from pipeline import health
from pipeline.base import folders
from pipeline.base.errors import UserError
from pipeline.base.files import clear_partial_files
from pipeline.ingest.discover import Discovery
from pipeline.ingest.job import Job, Report
from pipeline.tasks import rules, state
from pipeline.tasks.actions import Actions
from pipeline.tasks.reporter import Reporter


def run(job: Job) -> Report:
    actions = Actions(job)
    if job.whole_archive:
        health.clear("archive")  # a fault that remains is met, and recorded, again
        clear_partial_files(folders.home(), and_below=True)
    if job.rebuild:
        from pipeline.views import discard_derived

        discard_derived(actions.settings)
    _execute(actions)
    return actions.conclude()


def clean_up(job: Job, keys: Iterable[str]) -> Report:
    """Carry a removal of text through, ahead of any bulk import."""
    return carry_through(replace(job, urgent=True), keys)


def carry_through(job: Job, keys: Iterable[str]) -> Report:
    """Take a change to these archived sessions to the index and the palace. Reads no transcript."""
    actions = Actions(replace(job, whole_archive=False))
    actions.discovery = Discovery(transcripts=[], looked_in=[], missing=[])
    actions.report.sessions.update(keys)
    _execute(actions)
    return actions.report


def _execute(actions: Actions) -> None:
    """Not through doit's command line, which would obey the current folder's `pyproject.toml`."""
    control = TaskControl(load_tasks(rules.creators(actions), allow_delayed=True))
    control.process(["reseed"])
    dependencies = Dependency(state.State, str(state.file()), checker_cls=TimestampChecker)
    if Runner(dependencies, Reporter(actions)).run_all(control.task_dispatcher()):
        raise UserError("A rules file vanished while the tasks ran. Run the command again.")
