"""What a palace takes from the archive, and into which wing."""

from typing import Protocol

from pipeline.palace import segments
from pipeline.palace.segments import Segment
from pipeline.scope import known_scopes
from pipeline.session import Session


class Intake(Protocol):
    """The person's choices, as they stood when it was made."""

    def wing_of(self, key: str, project: str, last_wing: str) -> str:
        """The session's wing, or nothing if it does not belong in this palace."""

    def cut(self, session: Session, first: int) -> list[Segment]:
        """The segments to file, from the exchange at position `first` on."""


class Everything:
    """One's own palace takes every project that is not excluded."""

    def __init__(self) -> None:
        self.scopes = known_scopes()

    def wing_of(self, key: str, project: str, last_wing: str) -> str:
        if scope := self.scopes.get(project):
            return "" if scope.settings.excluded else scope.wing
        return last_wing

    def cut(self, session: Session, first: int) -> list[Segment]:
        return segments.cut(session, first=first)
