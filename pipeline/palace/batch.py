"""One batch: the segments that go on the shelf for one run of MemPalace."""

from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from pipeline.archive import store
from pipeline.palace import shelf
from pipeline.palace.program import Palace
from pipeline.palace.record import Filed, Record

# About a minute of embedding, against the few seconds that MemPalace takes to start.
CHARACTERS = 800_000


class Destination(NamedTuple):
    mode: str
    wing: str  # empty for sessions that do not belong in the palace


class Batch:
    """Only for the holder of the palace's turn."""

    def __init__(self, palace: Palace, known: Record, destination: Destination) -> None:
        self.palace, self.known = palace, known
        self.mode, self.wing = destination
        self.folder = palace.shelf / self.mode / self.wing
        self.staged: list[Path] = []
        self.finished: dict[str, Filed] = {}  # by the session's key, once the folder is mined
        self.has_news = False  # even with nothing staged: a killed run may have put it there
        self._room = CHARACTERS
        self._intake = palace.intake()  # afresh, since the person may choose anew during an import
        self._on_shelf = shelf.by_session(palace.shelf / self.mode)

    def add(self, key: str) -> bool:
        """Stage what the shelf lacks of a session. False if not all of that had room."""
        with store.locked(key):
            stamp = store.stamps([key]).get(key, "")
            session = store.load_or_set_aside(key)
            if session and self._intake.wing_of(key, session.project, self.wing) != self.wing:
                stamp = ""  # it has just been moved or withdrawn, and is looked at again
            first = self.known.left_to_others.get(key, 0)
            wanted = self._intake.cut(session, first) if session and self.wing else []
            # One's own palace keeps an excluded project's drawers until they are erased.
            if (session and self.wing) or self.palace.author:
                shelf.retire(self._on_shelf[key], {self.folder / s.name: s for s in wanted})
            for segment in wanted:
                if not shelf.holds(self.folder, segment):
                    if self._room <= 0:
                        return False
                    self._room -= len(segment.text)
                    self.staged.append(shelf.put(self.folder, segment))
        digest = crc32("".join((self.wing, *(segment.text for segment in wanted))).encode())
        before = self.known.modes.get(self.mode, {}).get(key)
        self.has_news |= bool(wanted) and (before is None or before.digest != digest)
        self.finished[key] = Filed(stamp, session.project if session else "", self.wing, digest)
        return True
