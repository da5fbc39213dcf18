"""Running the tasks for one session or for all, and recording how it went."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from pipeline import health, tasks
from pipeline.capture import notes
from pipeline.errors import UserError, describe
from pipeline.hook import state
from pipeline.hook.queue import Note
from pipeline.job import Job, Report
from pipeline.scope import scope_of

RETRIED_FOR = 3600  # seconds; an older note has one more try


def save(
    note: Note, transcripts: Sequence[Path], *, mine: bool = False, background: bool = True
) -> Report:
    """Archive and index one session. A failure is in the report, and in `status`."""
    job = Job(
        sources=tuple(transcripts),
        folder=note.cwd,
        whole_archive=False,
        mine=mine,
        background=background,
    )
    report = _run(job) if transcripts else Report(errors=[_not_found(note)])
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


def sweep(folders: Iterable[str], *, mine: bool = False, background: bool = True) -> Report:
    """Archive whatever was missed, and prepare the next brief for the chats in these folders."""
    report = _run(Job(mine=mine, background=background))
    try:
        state.clear_stale()
        for folder in set(folders):
            _prepare_brief(folder)
    except Exception as error:
        report.errors.append(describe(error))
    if report.errors:
        health.record_failure("sweep", report.errors[0])
    else:
        health.record_success("sweep")
    return report


def _prepare_brief(folder: str) -> None:
    from pipeline.recall import wing

    try:
        scope = scope_of(folder)
    except UserError:
        return  # that folder's own hooks say what is wrong with its settings
    wing.prepare(scope)


def _run(job: Job) -> Report:
    try:
        return tasks.run(job)
    except Exception as error:
        return Report(errors=[describe(error)])


def _not_found(note: Note) -> str:
    which = note.transcript_path or f"the chat in {note.cwd or 'an unknown folder'}"
    return f"Found no transcript for {which}. `palace-keeper doctor` shows where hosts keep them."
