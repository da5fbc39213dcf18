"""What an erase, or a new scrub rule, cannot take: to be told to the person."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from pipeline import settings
from pipeline.archive import projects, store
from pipeline.palace import record
from pipeline.palace.program import own_palace
from pipeline.privacy.targets import Loss, Target

NAMED = 5


class Unerased(NamedTuple):
    notes: list[str]
    needs_purge: bool  # of MemPalace's own files


def after(target: Target, losses: Iterable[Loss]) -> Unerased:
    palace = own_palace(settings.load())
    notes = ["The hosts' own transcripts, and logs in repositories, are as they were."]
    notes += in_names(target.without_text)
    if record.load(palace).left_to_others.keys() & {loss.key for loss in losses}:
        notes.append("Drawers that others filed for these chats remain: delete them in MemPalace.")
    return Unerased(notes, record.has_drawers(palace))


def in_names(remove: Callable[[str], str]) -> list[str]:
    """Of the projects and sessions that are known by a name from which this would remove text."""
    masked = []
    for checkouts in projects.known().values():
        names = (
            name for each in checkouts for name in (each.id, each.remote, each.root, each.wing)
        )
        masked += [remove(name) for name in names if remove(name) != name][:1]
    ids = (key.partition("/")[2] for key in store.stamps())
    masked += [f"session {remove(name)}" for name in ids if remove(name) != name]
    if not masked:
        return []
    more = f" and {len(masked) - NAMED} more" if masked[NAMED:] else ""
    return [
        "Names are not changed, since chats are filed under them. These keep the text, in the "
        f"archive, the index and MemPalace: {', '.join(masked[:NAMED])}{more}."
    ]
