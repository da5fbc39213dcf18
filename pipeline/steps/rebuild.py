"""Throwing away all that is made from the archive, so that the tasks make it again."""

from pipeline.palace import record, shelf, turns
from pipeline.palace.program import own_palace
from pipeline.recall import index
from pipeline.settings import Settings


def discard_derived(settings: Settings) -> None:
    index.discard()
    palace = own_palace(settings)
    with turns.turn(urgent=True):
        record.reopen(palace)
        for paths in shelf.by_session(palace.shelf).values():
            shelf.retire(paths, wanted={})
