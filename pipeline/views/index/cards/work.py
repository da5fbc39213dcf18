"""A piece of work: the exchanges of one session on one branch, from which a card is made."""

from collections.abc import Sequence
from typing import NamedTuple

from pipeline.model.session import ERASED, Exchange, NoteKind, Session
from pipeline.views.index.cards import gist
from pipeline.views.index.statements import TRUNKS, Kind

SHORT = 3  # exchanges


class Placed(NamedTuple):
    position: int
    exchange: Exchange


class Found(NamedTuple):
    kind: Kind
    position: int
    text: str
    subject: str = ""


Work = Sequence[Placed]


def by_branch(session: Session) -> dict[str, list[Placed]]:
    """Without sensitive exchanges. A short start on a trunk belongs to the branch it led to."""
    by_name: dict[str, list[Placed]] = {}
    branch = next((exchange.branch for exchange in session.exchanges if exchange.branch), "")
    for position, exchange in enumerate(session.exchanges):
        branch = exchange.branch or branch
        if "sensitive" not in exchange.marks:
            by_name.setdefault(branch, []).append(Placed(position, exchange))
    if len(by_name) > 1:
        (first, start), (second, rest), *_ = by_name.items()
        if first in TRUNKS and start[-1].position < min(rest[0].position, SHORT):
            by_name[second] = by_name.pop(first) + rest
    return by_name


def notes_in(work: Work, wanted: NoteKind) -> list[tuple[int, str]]:
    """Each with the position of its exchange."""
    return [
        (position, text)
        for position, exchange in work
        for kind, text in exchange.notes
        if kind == wanted and text.strip()
    ]


def is_outside(file: str) -> bool:
    """Of the repository."""
    return file.startswith(("~", "..", "/", "\\")) or file[1:2] == ":"


def request_of(exchange: Exchange) -> str:
    """The gist of what the person asked for. Picking one of the assistant's answers is not that."""
    notes = dict(exchange.notes)
    if "choice" in notes or exchange.prompt == ERASED:
        return ""
    return gist.of_request(notes.get("typed") or exchange.prompt)
