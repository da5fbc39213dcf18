"""Filing the archive in the palace: newest first, one wing's batch at a time."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from zlib import crc32

from pipeline import health, terminal
from pipeline.archive import store
from pipeline.errors import UserError, describe
from pipeline.palace import backlog, foreign, model, record, segments, shelf, turns, writer
from pipeline.palace.intake import Intake
from pipeline.palace.program import Palace, own_palace
from pipeline.palace.progress import Progress, progress_bar
from pipeline.palace.record import Filed, Record
from pipeline.session import Session
from pipeline.settings import Settings

# About a minute of embedding, against the few seconds that MemPalace takes to start.
BATCH_CHARACTERS = 800_000

Existing = Literal["keep", "replace"] | None


@dataclass
class Mined:
    filed: int = 0  # segments
    errors: list[str] = field(default_factory=list)


class Waiting(NamedTuple):
    updated: str
    key: str
    mode: str
    wing: str
    segments: int


def mine(
    settings: Settings,
    keys: Collection[str] | None = None,
    *,
    background: bool = False,
    urgent: bool = False,
    existing: Existing = None,
) -> Mined:
    """File these sessions, or all. What fails stays in the backlog for the next run."""
    miner = Miner(own_palace(settings), background=background, urgent=urgent)
    try:
        miner.run(keys, existing)
        health.record_success("mine")
    except (UserError, OSError) as error:
        message = f"{describe(error)} Nothing is lost: the next `palace-keeper reseed` goes on."
        miner.result.errors.append(message)
        health.record_failure("mine", message)
    return miner.result


class Miner:
    def __init__(self, palace: Palace, *, background: bool, urgent: bool) -> None:
        self.palace, self.background, self.urgent = palace, background, urgent
        self.result = Mined()

    def run(self, keys: Collection[str] | None, existing: Existing) -> None:
        with self._turn():
            writer.delete_retired(self.palace)
            if not (stamps := store.stamps(keys)):
                return
            known = self._record()
            self._settle_foreign(known, existing)
        intake = self.palace.intake()
        work = backlog.work_by_mode(known.modes, self.palace.settings.extract, stamps, intake)
        queue = sorted(
            (_waiting(each, mode, intake) for mode in work for each in store.sessions(work[mode])),
            key=lambda each: (not each.wing, each),  # what must leave the palace goes first
            reverse=True,
        )
        with progress_bar(sum(each.segments for each in queue), hidden=self.background) as progress:
            while queue:
                batch = [each for each in queue if each[2:4] == queue[0][2:4]]
                with self._turn():
                    done = self._file_batch(batch, progress)
                queue = [each for each in queue if each not in done]
                progress.leave(sum(each.segments for each in queue))

    def _turn(self) -> AbstractContextManager[None]:
        return turns.turn(self.palace.lock, urgent=self.urgent)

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

    def _settle_foreign(self, known: Record, existing: Existing) -> None:
        """Leave to other drawers what they already hold, unless the user wants them replaced."""
        if not known.foreign_ids:
            return
        ids = set(known.foreign_ids)
        doubled = {s.key: s for s in store.sessions() if ids & {s.id, *s.aliases}}
        if doubled and not (existing or known.keeps_foreign):
            existing = self._ask(len(doubled))
        if existing == "replace":
            ours = {each for session in doubled.values() for each in (session.id, *session.aliases)}
            foreign.delete(self.palace, ours)
            known.foreign_ids, known.left_to_others = sorted(ids - ours), {}
            for filed in known.modes.values():
                for key in doubled:
                    filed.pop(key, None)
        else:
            known.keeps_foreign |= existing == "keep"
            for key, session in doubled.items():
                known.left_to_others.setdefault(key, len(session.exchanges))
        record.save(self.palace, known)

    def _ask(self, sessions: int) -> Existing:
        if self.background or not terminal.can_ask():
            return None
        terminal.warn(foreign.notice(sessions))
        return "replace" if terminal.confirm("Replace them with scrubbed ones?") else "keep"

    def _file_batch(self, queue: list[Waiting], progress: Progress) -> set[Waiting]:
        """Stage and mine the first of these, all of one wing and mode. Returns the finished."""
        known = self._record()
        mode, wing = queue[0].mode, queue[0].wing
        intake = self.palace.intake()  # again, since the person may choose anew during an import
        filed = known.modes.setdefault(mode, {})
        folder = self.palace.shelf / mode / wing
        on_shelf = shelf.by_session(self.palace.shelf / mode)
        staged, finished, room, is_news = [], {}, BATCH_CHARACTERS, False
        for waiting in queue:
            with store.locked(waiting.key):
                stamp = store.stamps([waiting.key]).get(waiting.key, "")
                session = store.load_or_set_aside(waiting.key)
                if session and intake.wing_of(session.key, session.project, wing) != wing:
                    stamp = ""  # it has just been moved or withdrawn, and is looked at again
                first = known.left_to_others.get(waiting.key, 0)
                wanted = intake.cut(session, first) if session and wing else []
                # One's own palace keeps an excluded project's drawers until they are erased.
                if (session and wing) or self.palace.author:
                    shelf.retire(on_shelf[waiting.key], {folder / s.name: s for s in wanted})
                missing = [segment for segment in wanted if not shelf.holds(folder, segment)]
                while missing and room > 0:
                    room -= len(missing[0].text)
                    staged.append(shelf.put(folder, missing.pop(0)))
            if missing:
                break
            digest = crc32("".join((wing, *(segment.text for segment in wanted))).encode())
            before = filed.get(waiting.key)
            is_news |= bool(wanted) and (before is None or before.digest != digest)
            finished[waiting] = Filed(stamp, session.project if session else "", wing, digest)
        writer.delete_retired(self.palace)
        if staged or is_news:
            model.provide(self.palace.settings.model_dir)
            try:
                is_whole = writer.mine_folder(
                    self.palace,
                    folder,
                    staged,
                    all_cores=not self.background,
                    on_segment=progress.advance,
                )
            finally:
                record.save(self.palace, known)  # MemPalace may just have created the palace
            if not is_whole:
                return set()
        filed |= {waiting.key: entry for waiting, entry in finished.items()}
        record.save(self.palace, known)
        self.result.filed += len(staged)
        return set(finished)


def _waiting(session: Session, mode: str, intake: Intake) -> Waiting:
    wing = intake.wing_of(session.key, session.project, session.wing)
    size = -(-len(session.exchanges) // segments.EXCHANGES) if wing else 0
    return Waiting(session.updated, session.key, mode, wing, size)
