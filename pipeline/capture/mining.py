"""The lanes that may be slow: the miner, the embedder, a compaction's, the mirror's, the team's."""

from collections.abc import Collection
from contextlib import suppress

from pipeline import health, settings
from pipeline.base.errors import UserError, describe
from pipeline.capture import notes
from pipeline.hook import queue
from pipeline.hook.queue import Note
from pipeline.memory import Memory
from pipeline.privacy.scope import scope_of
from pipeline.views import vectors


def mine_requested() -> None:
    """A failed request is not kept: the palace's backlog remembers what it lacks."""
    while waiting := notes.waiting("miner"):
        notes.discard(waiting)
        for folder in {note.cwd for note in waiting.values() if note.cwd}:
            _read_wing(folder)
        keys = {note.key for note in waiting.values()}
        _embed(None if "" in keys else keys)
        _mine(None if "" in keys else keys, urgent=False)
        _ask_for_team_sync({note.cwd for note in waiting.values()})


def embed_requested() -> None:
    """So that a reply is found by its meaning long before it is mined."""
    while waiting := notes.waiting("embedder"):
        notes.discard(waiting)
        _embed({note.key for note in waiting.values()})


def keep_up_mirror() -> None:
    """In a lane of its own, so that a share that hangs stops no capture."""
    from pipeline import tasks
    from pipeline.ingest.job import Job

    while waiting := notes.waiting("mirror"):
        notes.discard(waiting)
        if tasks.carry_through(Job(mine=False, background=True, mirror=True), ()).received:
            queue.start_mining()


def sync_with_team() -> None:
    """In a lane of its own, so that a slow server holds up nothing here."""
    from pipeline.views.team import syncing

    while waiting := notes.waiting("team"):
        notes.discard(waiting)
        if (chosen := settings.load()).team:
            folders = {note.cwd for note in waiting.values() if note.cwd}
            syncing.sync(chosen, folders, background=True)


def mine_before_compaction() -> None:
    """The hook is waiting for its note to go."""
    from pipeline.capture import saving

    while waiting := notes.waiting("compaction"):
        for session, group in notes.by_session(waiting).items():
            if keys := saving.save(session, notes.transcripts_of(session)).sessions:
                _mine(keys, urgent=True)
            notes.discard(group)
        notes.discard(waiting)


def _ask_for_team_sync(folders: Collection[str]) -> None:
    with suppress(UserError):  # broken settings, which the mine has reported
        if settings.load().team:
            for folder in folders:
                queue.add("team", Note(cwd=folder))
            queue.start("team")
        else:
            health.clear("team")  # of a team that the person has left


def _read_wing(folder: str) -> None:
    """A project with no history of ours is briefed from what the palace already has."""
    with suppress(UserError):  # that folder's own hooks say what is wrong with its settings
        if problem := Memory(scope_of(folder), "model").read_wing():
            health.record_failure("wing", problem)
        else:
            health.clear("wing")


def _embed(keys: Collection[str] | None) -> None:
    try:
        if vectors.behind(keys):
            vectors.embed(settings.load(), keys, background=True)
            health.record_success("embed")
    except Exception as error:
        health.record_failure("embed", describe(error))


def _mine(keys: Collection[str] | None, *, urgent: bool) -> None:
    try:
        from pipeline.views.palace import miner

        miner.mine(settings.load(), keys=keys, background=True, urgent=urgent)
    except Exception as error:
        health.record_failure("mine", describe(error))
