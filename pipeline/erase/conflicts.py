"""Folding a file-sync tool's conflict copies into the archive, so that a session has one file."""

from contextlib import suppress
from pathlib import Path

from pipeline.archive import document, store
from pipeline.archive.migrations import NewerFormat
from pipeline.base.files import delete, read_private
from pipeline.ingest.convert import Converter
from pipeline.privacy.admit import admit_reconciled
from pipeline.views.table import Views, ask_for_purge


def fold_all() -> set[str]:
    """Returns the keys of the sessions that had a copy."""
    converter, keys = Converter(), set[str]()
    for path in store.conflict_copies():
        with suppress(NewerFormat, FileNotFoundError):
            keys.update(_fold(path, converter))
            ask_for_purge()  # an earlier release indexed it as a session of its own
    return keys


def _fold(path: Path, converter: Converter) -> list[str]:
    try:
        copy = document.decode(read_private(path))
    except ValueError:
        store.set_aside(path)
        return []
    # The tool may have put the version from before an erase in our file's place.
    with store.locked(copy.key):
        if archived := store.load_or_set_aside(copy.key):
            remains = admit_reconciled(archived, copy)
            if not remains or remains.session != archived:
                with Views().removing(archived, remains.session if remains else None):
                    store.save(remains) if remains else store.remove(archived)
    if converter.archive(copy).outcome == "excluded":
        store.set_aside(path)  # it may not be merged, and may be the only copy of something
    else:
        delete(path)
    return [copy.key]
