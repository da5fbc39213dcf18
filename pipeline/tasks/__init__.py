"""The pipeline as doit tasks. `loader` is the architecture, and this runs it for a job."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace

from doit.control import TaskControl
from doit.dependency import Dependency
from doit.loader import load_tasks
from doit.runner import Runner

from pipeline import health
from pipeline.ingest.job import Job, Report
from pipeline.ingest.memo import Memo
from pipeline.tasks import state
from pipeline.tasks.actions import Actions
from pipeline.tasks.loader import Loader
from pipeline.tasks.reporter import Reporter


def run(job: Job) -> Report:
    """Not through doit's command line, which would obey the current folder's `pyproject.toml`."""
    goal = "reseed" if job.whole_archive else "capture"
    record = Dependency(state.State, str(state.file()), checker_cls=state.StampChecker)
    loader = Loader(job, goal, record)
    control = TaskControl(load_tasks(loader.namespace, allow_delayed=True))
    control.process([goal])
    Runner(record, Reporter(loader.actions)).run_all(control.task_dispatcher())
    return loader.actions.report


def count_unimported() -> int:
    """How many transcripts wait for a run, the unreadable ones aside. Nothing is written."""
    files = {name: each.file for name, each in Actions(Job(mine=False)).transcripts()}
    if not state.exists():
        return len(files)
    with closing(Dependency(state.State, str(state.file()))) as record:
        memos = {file: Memo.saved_as(record.get_values(name)) for name, file in files.items()}
    waiting = [file for file, memo in memos.items() if not memo or memo.elsewhere]
    unreadable = {each.path for each in health.unreadable()}
    return sum(not unreadable or health.scrubbed(file) not in unreadable for file in waiting)


def clean_up(job: Job, keys: Iterable[str]) -> Report:
    """Carry a removal of text through, ahead of any bulk import."""
    return carry_through(replace(job, urgent=True, mirror=True), keys)


def carry_through(job: Job, keys: Iterable[str]) -> Report:
    """Take a change to these archived sessions to the views and the palace."""
    return run(replace(job, whole_archive=False, archived=frozenset(keys)))
