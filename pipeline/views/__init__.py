"""Views: all that is made from the archive, and can be made again. `table` lists them."""

from abc import abstractmethod
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from pipeline.model.session import Session

if TYPE_CHECKING:  # hooks load this module
    from pipeline.archive.store import Growth


class View(Protocol):
    """One store. It is made anew for each run, and so may remember what it has looked up."""

    VERSION: int  # raise it when what `put` makes changes: every session is then derived again

    @abstractmethod
    def put(self, session: Session, stamp: str) -> list[Path]:
        """Take in a session, under its lock. Returns the files that it has for this one alone."""

    @abstractmethod
    def remove(self, session: Session, remains: Session | None) -> None:
        """Let go of the text that a session is about to lose, or else leave that to `purge`."""

    @abstractmethod
    def purge(self) -> None:
        """Leave no byte of any text that the archive no longer holds."""

    @abstractmethod
    def discard(self) -> None:
        """Delete all of it."""

    def extend(self, session: Session, growth: "Growth") -> list[Path]:
        """As `put`, for a session that was put before it grew. It need return only new files."""
        return self.put(session, growth.after)

    def is_current(self, keys: Collection[str] | None) -> bool:
        """Whether `update` has nothing to do."""
        return True

    def update(self, keys: Collection[str] | None) -> None:
        """Write what `put` held back, and catch up on these sessions, or on all."""
        return

    def remove_orphans(self, is_unwanted: Callable[[str], bool]) -> None:
        """Remove such texts of sessions whose file is lost, if it keeps any as a last copy."""
        return
