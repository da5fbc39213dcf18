"""A session's card: the few statements about it that a brief can quote."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from pipeline.recall.passages import identity_of
from pipeline.session import Session

Kind = Literal["topic", "outcome", "files", "unfinished", "choice", "plan", "request"]


class Statement(NamedTuple):
    kind: Kind
    position: int
    identity: str
    time: str
    branch: str
    text: str


def statements_of(session: Session) -> Iterator[Statement]:
    if session.exchanges and not any("sensitive" in each.marks for each in session.exchanges):
        last = session.exchanges[-1]
        yield Statement(
            "topic", 0, identity_of(session, 0), last.time, last.branch, session.heading
        )
