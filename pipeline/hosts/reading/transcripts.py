"""Choosing a file's reader, and the rules that hold whichever it is."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

from pipeline.base import times
from pipeline.base.errors import UserError
from pipeline.hosts.host import Reader
from pipeline.hosts.reading import databases
from pipeline.hosts.reading.opening import head_of
from pipeline.hosts.reading.records import Records, first_record, is_only_begun
from pipeline.model.session import Session

_RECORDS_TRIED = 200
_CLAUDE_MEM_FOLDER = "observer-sessions"  # where claude-mem has a model retell other chats


def read_with(readers: Collection[Reader], path: Path) -> Iterator[Session]:
    sessions = databases.read_chats(path)
    modified = os.path.getmtime(databases.database_of(path) or path)
    for session in _read_file(readers, path) if sessions is None else sessions:
        if session.exchanges and not _is_observer(session.folder):
            yield _dated(session, modified)


def _read_file(readers: Collection[Reader], path: Path) -> Iterable[Session]:
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise UserError("it is not an ordinary file. Name a transcript, or a folder of them")
    try:
        reader = _reader_of(path, readers)
    finally:
        first_record.cache_clear()
    return reader.read(path) if reader else ()


def _reader_of(path: Path, readers: Collection[Reader]) -> Reader | None:
    """None for a file that has nothing in it yet."""
    records, has_records = Records(path), False
    if reader := _first_to_recognise(head_of(path), readers):
        return reader
    # The file may start with junk, with a record of a new kind, or with a very long one.
    for data in islice(records.unparsed(), _RECORDS_TRIED):
        has_records = True
        if reader := _first_to_recognise(data, readers):
            return reader
    records.check_complete()
    if not has_records and is_only_begun(path):
        return None
    is_json = has_records or head_of(path).lstrip().startswith(b"[")
    found = "its JSON has another shape" if is_json else "it holds no whole JSON record"
    raise UserError(
        f"not a transcript that palace-keeper knows ({found}). "
        "If an assistant wrote it, upgrade palace-keeper; otherwise move it away"
    )


def _first_to_recognise(head: bytes, readers: Collection[Reader]) -> Reader | None:
    return next((reader for reader in readers if reader.recognises(head)), None)


def _is_observer(folder: str) -> bool:
    *parents, name = folder.replace("\\", "/").rstrip("/").split("/")
    return name == _CLAUDE_MEM_FOLDER and any("claude-mem" in parent for parent in parents)


def _dated(session: Session, modified: float) -> Session:
    fallback = session.started or session.updated or times.normalise(modified * 1000)
    return session._replace(
        started=session.started or fallback, updated=session.updated or fallback
    )
