"""A project's learnings for the brief and for recall. Hooks call this: standard library only."""

from collections.abc import Iterable
from pathlib import Path

from pipeline.learnings import kept, loading, places, snapshot
from pipeline.learnings.kept import Kept
from pipeline.learnings.learning import KnownLearning, Learning
from pipeline.scope import Scope

__all__ = ["KnownLearning", "joined", "learnings_for"]


def learnings_for(scope: Scope, host: str = "") -> list[KnownLearning]:
    """Oldest first, replaced ones included."""
    if scope.settings.excluded:
        return []
    log = places.log_path(scope)
    rows = snapshot.learnings_of(log) if log else []
    known = joined(rows, kept.seen_from(scope, kept.read()))
    if log and rows and loading.is_loaded_in_this_chat(log, Path(scope.project.root), host):
        loaded = {row.id for row in rows}
        return [learning._replace(is_loaded=learning.id in loaded) for learning in known]
    return known


def joined(rows: Iterable[Learning], records: Iterable[Kept]) -> list[KnownLearning]:
    """Each learning once. A replaced row that is back in the table, as after a revert, holds."""
    everything = [KnownLearning.of(row, "repository") for row in rows]
    everything += sorted((record.known for record in records), key=lambda k: bool(k.replaced_by))
    unique: dict[str, KnownLearning] = {}
    for learning in everything:
        unique.setdefault(learning.id, learning)
    return sorted(unique.values(), key=lambda learning: learning.date)
