"""Reading transcripts. In a large import, workers read the next while the last is archived."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pipeline.base import parallel
from pipeline.base.errors import UserError
from pipeline.base.files import stamp
from pipeline.hosts import read_turns
from pipeline.hosts.reading.opening import MEBIBYTE, RECORD_LIMIT, opened
from pipeline.ingest import learnings
from pipeline.model.session import Session
from pipeline.model.turns import finished
from pipeline.scrub import evidence_in

WINDOW = 24  # transcripts


class Reading(NamedTuple):
    stamp: str  # of the file, before it was read
    sessions: Iterable[tuple[Session, Iterable[str]]]  # each with its evidence


class Readings:
    """The readings of the transcripts that a run is going to convert."""

    def __init__(self) -> None:
        self._expected: deque[str] = deque()
        self._begun: dict[str, Callable[[], Reading | None]] = {}

    def expect(self, files: Iterable[str]) -> None:
        """A database is left to the caller, who need not hold all of its chats at once."""
        self._expected += (file for file in files if file.endswith((".jsonl", ".json", ".zst")))

    def of(self, transcript: Path) -> Reading:
        while self._expected and len(self._begun) < WINDOW:
            file = self._expected.popleft()
            self._begun[file] = parallel.later(_read_whole, Path(file))
        wait = self._begun.pop(str(transcript), None)
        return (wait and wait()) or Reading(stamp(transcript), sessions_in(transcript))


def sessions_in(transcript: Path) -> Iterator[tuple[Session, Iterable[str]]]:
    """Each with its evidence. A file that holds many chats is searched only for the first."""
    for number, read in enumerate(
        () if learnings.is_export(transcript) else read_turns(transcript)
    ):
        yield read, () if number else evidence_for(read, transcript)


def evidence_for(turns: Session, transcript: Path) -> Iterator[str]:
    """What the file, tool output included, says around the chat's secret-looking words."""
    yield from evidence_in(finished(turns).texts(), _chunks(transcript))


def _read_whole(transcript: Path) -> Reading:
    before = stamp(transcript)
    return Reading(before, [(read, list(evidence)) for read, evidence in sessions_in(transcript)])


def _chunks(path: Path) -> Iterator[bytes]:
    name = path.name.lower()
    with suppress(OSError, UserError, EOFError):  # its reader tells of those
        if ".jsonl" in name or (name.endswith(".json") and path.stat().st_size < RECORD_LIMIT):
            with opened(path) as file:
                yield from iter(lambda: file.read(MEBIBYTE), b"")
