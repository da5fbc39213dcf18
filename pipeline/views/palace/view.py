"""Segments as a view: each session is cut as soon as it changes, and then waits for the miner."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from pipeline import settings
from pipeline.archive import store
from pipeline.base import folders
from pipeline.base.files import delete
from pipeline.model.session import Session
from pipeline.views import View
from pipeline.views.palace import record, segments, shelf
from pipeline.views.palace.program import Intake, Palace, own_palace
from pipeline.views.palace.record import Record

MODES = ("exchange", "general")


class Segments(View):
    VERSION = 1

    @cached_property
    def palace(self) -> Palace:
        return own_palace(settings.load())

    @cached_property
    def shelf(self) -> Path:
        return self.palace.shelf

    @cached_property
    def intake(self) -> Intake:
        return self.palace.intake()

    @cached_property
    def record(self) -> Record:
        return record.load(self.palace)

    def put(self, session: Session, stamp: str) -> list[Path]:
        return self._put(session, stamp, first=0)

    def extend(self, session: Session, growth: store.Growth) -> list[Path]:
        first = growth.unchanged - growth.unchanged % segments.EXCHANGES
        return self._put(session, growth.after, first=first)

    def _put(self, session: Session, stamp: str, *, first: int) -> list[Path]:
        key = session.key
        # What the palace has already needs no miner, and comes back as it was sent.
        sent = {
            self.shelf / mode / filed.wing
            for mode, sessions in self.record.modes.items()
            if (filed := sessions.get(key)) and filed.stamp == stamp and filed.wing
        }
        wing = self.intake.wing_of(key, session.project, session.wing)
        wings = sent or ({self.shelf / self.palace.settings.extract / wing} if wing else set())
        first = max(first, self.record.left_to_others.get(key, 0))
        cut = self.intake.cut(session, first) if wings else []
        for folder in wings:
            for segment in cut:
                if not shelf.holds(folder, segment):
                    (shelf.put if sent else shelf.put_waiting)(folder, segment)
        return [folder / segment.name for folder in wings for segment in cut]

    def remove(self, session: Session, remains: Session | None) -> None:
        """Each segment that loses text gets a tombstone, and its drawers go at the next mine."""
        self._retire_lost(session, remains)
        shelf.withdraw(session.key, remains)

    def purge(self) -> None:
        """A tombstone is empty, so `remove` has left nothing."""

    def discard(self) -> None:
        """Tombstones stay, and so do a team's segments, which say what its server has of ours."""
        for paths in shelf.by_session(self.shelf).values():
            for path in paths:
                delete(path)

    def remove_orphans(self, is_unwanted: Callable[[str], bool]) -> None:
        shelved = shelf.by_session(folders.segments())
        for key in shelved.keys() - store.stamps().keys():
            shelf.retire([p for p in shelved[key] if is_unwanted(shelf.text_of(p))], wanted={})

    def _retire_lost(self, session: Session, remains: Session | None) -> None:
        """The palace may have drawers of a segment that was deleted or cleaned away."""
        if not record.identity(self.palace):
            return
        own = self.intake.wing_of(session.key, session.project, session.wing) or session.wing
        staying = (
            {segment.name: segment.text for segment in segments.cut(remains)} if remains else {}
        )
        for mode in MODES:
            filed = self.record.modes.get(mode, {}).get(session.key)
            if filed or not self.record.identity:
                folder = self.shelf / mode / ((filed and filed.wing) or own)
                for name, text, _ in segments.cut(session):
                    if staying.get(name) != text and not os.path.exists(folder / name):
                        shelf.retire([folder / name], wanted={})


def may_have_drawers() -> bool:
    """Whether anything was ever mined. If not, an erase need not start MemPalace."""
    palace = own_palace(settings.load())
    has_sent_to_a_team = any(each != palace.name for each in _names_in(folders.segments()))
    return bool(record.identity(palace)) or record.has_drawers(palace) or has_sent_to_a_team


def _names_in(folder: Path) -> list[str]:
    return os.listdir(folder) if folder.is_dir() else []
