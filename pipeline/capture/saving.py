"""Running the tasks for one session or for all, and recording how it went."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from pipeline import health, tasks
from pipeline.base.errors import describe
from pipeline.capture import notes
from pipeline.hook import state
from pipeline.hook.queue import Note
from pipeline.ingest.job import Job, Report
from pipeline.memory import Memory
from pipeline.privacy.scope import scope_of
from pipeline.workspace.installs import captured_projects

RETRIED_FOR = 3600  # seconds; an older note has one more try


def save(
    note: Note, transcripts: Sequence[Path], *, mine: bool = False, background: bool = True
) -> Report:
    """Archive and index one session. A failure is in the report, and in `status`."""
    job = job_for(note, transcripts, mine=mine, background=background)
    return record(note, _run(job) if job else None)


def job_for(note: Note, transcripts: Sequence[Path], *, mine: bool, background: bool) -> Job | None:
    job = Job(tuple(transcripts), note.cwd, whole_archive=False, mine=mine, background=background)
    return job if transcripts else None


def record(note: Note, report: Report | None) -> Report:
    """Tell `status` how a save went. There is no report if no transcript was found."""
    report = report or Report(errors=[_not_found(note)])
    problems = [*report.errors, *(f"Skipped {path}: {why}" for path, why in report.skipped)]
    step = f"capture-{note.host}" if note.host else "capture"
    if problems:
        health.record_failure(step, problems[0])
    elif report.sessions:
        # The file's content says whose it is, and outranks the payload.
        saved = {f"capture-{key.partition('/')[0]}" for key in report.sessions}
        for each in saved:
            health.record_success(each)
        for each in {step, "capture"} - saved:
            health.clear(each)
    return report


def retry_failed(*, mine: bool = False, background: bool = True) -> list[Report]:
    """Sweeps look only in hosts' usual places, and do not know what a hook said of the folder."""
    reports = []
    for path, note in notes.waiting("failed").items():
        is_last_try = path.stat().st_mtime < time.time() - RETRIED_FOR
        if transcripts := notes.transcripts_of(note):
            reports.append(save(note, transcripts, mine=mine, background=background))
        if is_last_try or not (transcripts and reports[-1].has_failed):
            notes.discard([path])
    return reports


def sweep(starts: Iterable[Note], *, mine: bool = False, background: bool = True) -> Report:
    """Archive whatever was missed, in the projects that we were set up for or called from."""
    projects = captured_projects(*(note.cwd for note in starts))
    report = _run(Job(projects=projects, mine=mine, background=background))
    state.clear_stale()
    if report.errors:
        health.record_failure("sweep", report.errors[0])
    else:
        health.record_success("sweep")
    return report


def prepare_brief(note: Note) -> None:
    """A failure only means that the next hook composes the brief itself, and reports it."""
    with suppress(Exception):
        Memory(scope_of(note.cwd), "model").prepare_brief(note.host)


def _run(job: Job) -> Report:
    try:
        return tasks.run(job)
    except Exception as error:
        return Report(errors=[describe(error)])


def _not_found(note: Note) -> str:
    which = note.transcript_path or f"the chat in {note.cwd or 'an unknown folder'}"
    return f"Found no transcript for {which}. `palace-keeper doctor` shows where hosts keep them."
