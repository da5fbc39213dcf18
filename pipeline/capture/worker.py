"""The capture worker: it archives and indexes replies and sweeps. It never waits for MemPalace."""

import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from os.path import isfile
from pathlib import Path

from pipeline.base import folders, times
from pipeline.base.errors import UserError
from pipeline.base.files import write_private
from pipeline.capture import notes, saving
from pipeline.hook import queue, state
from pipeline.hook.queue import Note
from pipeline.hosts import HOSTS
from pipeline.hosts.reading.databases import stamp_of
from pipeline.ingest.job import Report
from pipeline.ingest.mirror import membership
from pipeline.memory import Memory
from pipeline.model.session import Session
from pipeline.privacy.scope import scope_of
from pipeline.views import vectors

# All in seconds.
QUIET = 0.2  # a transcript that stays the same for this long has settled
AFTER_ANSWER = 1.0  # how long to watch for more, once the reply is archived
FOR_ANSWER = 5.0  # and while it is not: hosts call Stop before they have written it
BETWEEN_SWEEPS = 5.0


@dataclass
class Watch:
    """One session's transcript, from its first note until it has nothing more to give."""

    notes: set[Path] = field(default_factory=set)
    called: float = 0  # when its newest note was first seen
    seen: list[str] | None = None  # the transcripts' stamps at the last look
    saved: list[str] | None = None  # and at the last save
    report: Report = field(default_factory=Report)
    has_answer: bool = False
    prompts: dict[str, int] = field(default_factory=dict)  # by the session's key


def work() -> None:
    known: dict[Path, Note | None] = {}
    watches: dict[Note, Watch] = {}
    while paths := queue.waiting("capture"):
        known = {path: known.get(path) or notes.read(path, "capture") for path in paths}
        waiting = {path: note for path, note in known.items() if note}
        sessions = notes.by_session(waiting)
        watches = {session: watches.get(session) or Watch() for session in sessions}
        for session, group in reversed(sessions.items()):
            if _look(session, group, watches[session]):
                _finish(session, group, watches.pop(session))
        starts = notes.starts(waiting)
        if starts and all(watch.saved is not None for watch in watches.values()):
            _sweep_if_due(starts)
        if queue.waiting("capture"):
            time.sleep(QUIET)


def _look(session: Note, group: dict[Path, Note], watch: Watch) -> bool:
    """Save the session if its transcript has changed and settled. True when that was the last."""
    if group.keys() - watch.notes:
        watch.notes, watch.called = set(group), time.monotonic()
    expects_answer = _has(group, "Stop") and not watch.has_answer
    waited = time.monotonic() - watch.called
    is_late = waited > (FOR_ANSWER if expects_answer else AFTER_ANSWER)
    if session.transcript_path and waited <= AFTER_ANSWER and not isfile(session.transcript_path):
        return False  # it is more likely on its way than somewhere else
    transcripts = notes.transcripts_of(session)
    stamps = [stamp_of(path) for path in transcripts]
    is_settled, watch.seen = stamps == watch.seen, stamps
    if transcripts and stamps != watch.saved and (is_settled or is_late):
        watch.saved = stamps
        _save(session, transcripts, watch)
    return is_late


def _save(session: Note, transcripts: list[Path], watch: Watch) -> None:
    watch.report = saving.save(session, transcripts)
    saving.prepare_brief(session)
    for archived in Memory(None, "person").sessions(watch.report.sessions):
        watch.prompts[archived.key] = sum(bool(each.prompt) for each in archived.exchanges)
        if archived.key in watch.report.changed and archived.exchanges:
            watch.has_answer = bool(archived.exchanges[-1].closing)
            _notice_compaction(archived)


def _notice_compaction(archived: Session) -> None:
    """Where no hook tells of one, a summary since the last brief does."""
    if archived.host in HOSTS and "PreCompact" not in HOSTS[archived.host].EVENTS:
        summed_up = (each.time for each in archived.exchanges if "summary" in dict(each.notes))
        latest = max(summed_up, default="")
        if latest > times.normalise(state.load(archived.key).briefed * 1000):
            state.change(archived.key, compacted=True)


def _finish(session: Note, group: dict[Path, Note], watch: Watch) -> None:
    if watch.saved is None and _has(group, "Stop"):
        saving.save(session, [])  # reports it; at an end, the chat may just have had no prompt
    if watch.report.has_failed:
        notes.keep_for_retry(session)
    due = watch.prompts if _has(group, "SessionEnd") else _due_for_mining(session, watch.prompts)
    if due:
        queue.start_mining(due)
    elif watch.prompts and vectors.are_begun():
        for key in watch.prompts:
            queue.add("embedder", Note(key=key))
        queue.start("embedder")
    _ask_for_mirror()
    notes.discard(group)


def _ask_for_mirror() -> None:
    with suppress(UserError):  # a damaged page, which `reseed` and `status` report
        if membership.folder():
            queue.add("mirror", Note())
            queue.start("mirror")


def _due_for_mining(session: Note, prompts: dict[str, int]) -> Collection[str]:
    due = []
    with suppress(UserError):  # broken settings, which hooks report; the sweep mines the rest
        for key, count in prompts.items():
            if count - state.load(key).mined_prompts >= scope_of(session.cwd).settings.mine_every:
                due.append(key)
                state.change(key, mined_prompts=count)
    return due


def _has(group: dict[Path, Note], event: str) -> bool:
    return any(note.hook_event_name == event for note in group.values())


def _sweep_if_due(starts: dict[Path, Note]) -> None:
    """A start soon after a sweep is not dropped: it waits, and shares the next one."""
    marker = folders.run() / "swept"
    if marker.exists() and 0 <= time.time() - marker.stat().st_mtime < BETWEEN_SWEEPS:
        return
    saving.retry_failed()
    saving.sweep(starts.values())
    write_private(marker, "", durable=False)
    for note in set(starts.values()):
        saving.prepare_brief(note)
        queue.add("miner", Note(cwd=note.cwd))
    queue.start("miner")
    _ask_for_mirror()
    notes.discard(starts)
