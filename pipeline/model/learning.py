"""A learning, and whom it is for."""

from collections.abc import Callable
from typing import Literal, NamedTuple
from zlib import crc32

Audience = Literal[
    "repository",  # a row of the log, for everyone who has the repository
    "private",  # for this user, in this project
    "all-projects",  # for this user, in every project
]


class Learning(NamedTuple):
    date: str
    topic: str
    decision: str
    rationale: str = ""

    @property
    def id(self) -> str:
        """Made from the text, so that the table needs no column for it."""
        return f"{crc32(repr((self.topic, self.decision)).encode()):08x}"

    def with_texts(self, change: Callable[[str], str]) -> "Learning":
        return Learning(*map(change, self))


class KnownLearning(NamedTuple):
    """A saved learning, as one project and host see it."""

    id: str
    date: str
    topic: str
    decision: str
    rationale: str
    audience: Audience
    replaced_by: str = ""  # the id of the learning that took its place
    is_loaded: bool = False  # the host gets it from an instruction file

    @classmethod
    def of(cls, learning: Learning, audience: Audience, replaced_by: str = "") -> "KnownLearning":
        return cls(learning.id, *learning, audience, replaced_by)

    @property
    def learning(self) -> Learning:
        return Learning(self.date, self.topic, self.decision, self.rationale)

    def wording(self, *, with_reason: bool = True) -> str:
        stated = ": ".join(filter(None, (self.topic, self.decision)))
        return f"{stated} ({self.rationale})" if self.rationale and with_reason else stated
