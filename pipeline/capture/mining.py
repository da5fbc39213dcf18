"""The two lanes that wait for MemPalace: the background miner, and a compaction's."""

from collections.abc import Collection

from pipeline import health, settings
from pipeline.capture import notes
from pipeline.errors import describe


def mine_requested() -> None:
    """A failed request is not kept: the palace's backlog remembers what it lacks."""
    while waiting := notes.waiting("miner"):
        notes.discard(waiting)
        keys = {note.key for note in waiting.values()}
        _mine(None if "" in keys else keys, urgent=False)


def mine_before_compaction() -> None:
    """The hook is waiting for its note to go."""
    from pipeline.capture import saving

    while waiting := notes.waiting("compaction"):
        for session, group in notes.by_session(waiting).items():
            if keys := saving.save(session, notes.transcripts_of(session)).sessions:
                _mine(keys, urgent=True)
            notes.discard(group)
        notes.discard(waiting)


def _mine(keys: Collection[str] | None, *, urgent: bool) -> None:
    try:
        from pipeline.palace import miner

        miner.mine(settings.load(), keys=keys, background=True, urgent=urgent)
    except Exception as error:
        health.record_failure("mine", describe(error))
