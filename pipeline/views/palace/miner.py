"""Filing the archive in the palace: newest first, one wing's batch at a time."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from pipeline import health
from pipeline.archive import store
from pipeline.base.errors import UserError, describe
from pipeline.base.terminal import Progress, progress_bar
from pipeline.model.session import Session
from pipeline.settings import Settings
from pipeline.views.palace import foreign, model, record, segments, shelf, writer
from pipeline.views.palace.foreign import Existing
from pipeline.views.palace.program import Intake, Palace, own_palace
from pipeline.views.palace.record import Filed, Record

# About a minute of embedding, against the few seconds that MemPalace takes to start.
BATCH_CHARACTERS = 800_000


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
        self._room = BATCH_CHARACTERS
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


@dataclass
class Mined:
    filed: int = 0  # segments
    errors: list[str] = field(default_factory=list)


class Waiting(NamedTuple):
    updated: str
    key: str
    destination: Destination
    segments: int


def mine(
    settings: Settings,
    keys: Collection[str] | None = None,
    *,
    background: bool = False,
    urgent: bool = False,
    existing: Existing = None,
) -> Mined:
    """File these sessions, or all."""
    miner = Miner(own_palace(settings), background=background, urgent=urgent)
    with miner.recording():
        miner.run(keys, existing)
    return miner.result


class Miner:
    def __init__(self, palace: Palace, *, background: bool, urgent: bool) -> None:
        self.palace, self.background, self.urgent = palace, background, urgent
        self.result = Mined()

    def run(self, keys: Collection[str] | None, existing: Existing) -> None:
        self.prepare(keys, existing)
        self.file(self.queue(keys))

    def prepare(self, keys: Collection[str] | None, existing: Existing) -> None:
        """Delete retired drawers, and settle what becomes of chats that others have filed."""
        with self._turn():
            writer.delete_retired(self.palace)
            if (stamps := store.stamps(keys)) and (known := self._record()).foreign_ids:
                work = self._work(known, stamps, self.palace.intake())
                unfiled = set().union(*work.values())
                foreign.settle(self.palace, known, unfiled, existing, may_ask=not self.background)

    def queue(self, keys: Collection[str] | None) -> list[Waiting]:
        """What the palace lacks. What must leave it goes first, and then the newest."""
        known, intake = record.load(self.palace), self.palace.intake()
        waiting = (
            _waiting(session, mode, intake)
            for mode, unfiled in self._work(known, store.stamps(keys), intake).items()
            for session in store.sessions(unfiled)
        )
        return sorted(waiting, key=lambda each: (not each.destination.wing, each), reverse=True)

    def file(self, queue: list[Waiting], label: str = "segments") -> None:
        total = sum(each.segments for each in queue)
        with progress_bar(f"Filing {label}", total, hidden=self.background) as progress:
            while queue:
                destination = queue[0].destination
                alike = [each.key for each in queue if each.destination == destination]
                with self._turn():
                    done = self._file_batch(destination, alike, progress)
                queue = [w for w in queue if w.destination != destination or w.key not in done]
                progress.leave(sum(each.segments for each in queue))

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Note how a step went. What fails stays in the backlog for the next run."""
        try:
            yield
            health.record_success("mine")
        except (UserError, OSError) as error:
            message = f"{describe(error)} Nothing is lost: the next `palace-keeper reseed` goes on."
            self.result.errors.append(message)
            health.record_failure("mine", message)

    def _turn(self) -> AbstractContextManager[None]:
        return writer.turn(self.palace.lock, urgent=self.urgent)

    def _record(self) -> Record:
        """A new or wiped palace starts afresh, so that it too is filled newest first."""
        if (known := record.load(self.palace)).identity:
            return known
        known = Record(foreign_ids=[] if self.palace.author else foreign.session_ids(self.palace))
        for paths in shelf.by_session(self.palace.shelf).values():
            for path in paths:
                shelf.hold(path)
        record.save(self.palace, known)
        return known

    def _work(self, known: Record, stamps: dict[str, str], intake: Intake) -> dict[str, list[str]]:
        return record.work_by_mode(known.modes, self.palace.settings.extract, stamps, intake)

    def _file_batch(
        self, destination: Destination, keys: list[str], progress: Progress
    ) -> Collection[str]:
        """File as many of these sessions as a batch holds. Returns the keys of the finished."""
        known = self._record()
        filed = known.modes.setdefault(destination.mode, {})
        batch = Batch(self.palace, known, destination)
        for key in keys:
            if not batch.add(key):
                break
        writer.delete_retired(self.palace)
        if (batch.staged or batch.has_news) and not self._mine(batch, progress):
            return ()
        filed |= batch.finished
        record.save(self.palace, known)
        self.result.filed += len(batch.staged)
        return batch.finished

    def _mine(self, batch: Batch, progress: Progress) -> bool:
        """False if it gave way to an urgent writer."""
        model.provide(self.palace.settings.model_dir)
        try:
            return writer.mine_folder(
                self.palace,
                batch.folder,
                batch.staged,
                all_cores=not self.background,
                on_segment=progress.advance,
            )
        finally:
            record.save(self.palace, batch.known)  # MemPalace may just have created the palace


def retire_all(settings: Settings) -> None:
    """Have all our drawers deleted at the next mine, and filed again."""
    palace = own_palace(settings)
    with writer.turn(urgent=True):
        record.reopen(palace)
        for paths in shelf.by_session(palace.shelf).values():
            shelf.retire(paths, wanted={})


def _waiting(session: Session, mode: str, intake: Intake) -> Waiting:
    wing = intake.wing_of(session.key, session.project, session.wing)
    size = ceil(len(session.exchanges) / segments.EXCHANGES) if wing else 0
    return Waiting(session.updated, session.key, Destination(mode, wing), size)
