"""When text leaves the archive, it must leave everything that was made from the archive."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline import settings
from pipeline.base import folders
from pipeline.base.files import stamp, write_private
from pipeline.learnings import stored
from pipeline.model.session import Session
from pipeline.settings import Settings
from pipeline.views import index
from pipeline.views.palace import record, shelf, writer
from pipeline.views.palace.program import own_palace


@contextmanager
def removed(key: str, remains: Session | None) -> Iterator[None]:
    """Change the archive in this block, under the session's lock, so that a crash skips nothing.

    Segments and a whole session's private learnings go at once, the index's old pages at
    `update_index`, and drawers at the next mine.
    """
    ask_for_purge()
    shelf.withdraw(key, remains)
    if remains is None:
        with stored.editing() as records:
            records[:] = [each for each in records if each.session != key]
    yield
    ask_for_purge()  # another process may have purged while the archive still had the text


def may_be_in_a_palace() -> bool:
    """If nothing was ever mined, an erase need not start MemPalace, or fetch its model."""
    return folders.segments().exists() or record.has_drawers(own_palace(settings.load()))


def ask_for_purge() -> None:
    write_private(_purge_note(), "", durable=False)


def is_index_clean() -> bool:
    return not _purge_note().exists()


def update_index(keys: set[str] | None = None) -> None:
    if is_index_clean():
        index.update(keys)
    else:
        answered = stamp(_purge_note())
        index.purge()
        if stamp(_purge_note()) == answered:  # else more was removed meanwhile
            _purge_note().unlink(missing_ok=True)


def _purge_note() -> Path:
    return folders.derived() / "index-needs-purging"


def discard_derived(settings: Settings) -> None:
    index.discard()
    palace = own_palace(settings)
    with writer.turn(urgent=True):
        record.reopen(palace)
        for paths in shelf.by_session(palace.shelf).values():
            shelf.retire(paths, wanted={})
