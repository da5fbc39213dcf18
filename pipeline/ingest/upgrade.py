"""Telling the person, once, that this release keeps more than the one that wrote their archive."""

from contextlib import suppress

from pipeline import notices, settings
from pipeline.archive import ledger
from pipeline.base import folders

PAGE = "announced"
ACTIVITY = notices.Notice(
    "This version also keeps activity: the commands that an assistant ran, a few of their error "
    "lines, its edits and its commits, in old chats too. They are scrubbed, and go neither to "
    "MemPalace nor to a team. The setting `activity: false` stops that, and "
    "`palace-keeper erase --activity` deletes them."
)


def announce() -> None:
    """Call this before anything is archived, while any session's file shows the old format."""
    with suppress(OSError, StopIteration):
        if ledger.path_of(PAGE).exists():
            return
        with next(folders.archive().glob("sessions/*/*.json")).open("rb") as file:
            is_old = b'"format": 1,' in file.read(64)
        if is_old:
            if settings.load().activity:
                notices.post(ACTIVITY)
            with ledger.editing(PAGE) as entries:
                entries["activity"] = True
