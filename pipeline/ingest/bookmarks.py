"""Bookmarks: where to go on in a long transcript that has only grown.

A reader notes the offset of each prompt at which it could start afresh. Those divide a transcript
into parts. A capture reads the last part and what follows it. It also reads the first, which says
where the chat ran, and each that lost a text, since only the transcript still knows that secret.
Whenever the result could differ from a reading of the whole, the whole is read.
"""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from xxhash import xxh3_64

from pipeline.archive import store
from pipeline.archive.merge import split_at_gaps
from pipeline.base.text import decode
from pipeline.hosts import READER_VERSION, quirks_of
from pipeline.model.session import Exchange, Session
from pipeline.model.turns import OFFSET
from pipeline.privacy.scope import Scope
from pipeline.scrub import scrub_together

SHORTEST = 2 << 20  # bytes before a bookmark; fewer are soon read
LARGEST_SHARE = 0.5  # of a transcript; to read more in parts would only cost memory
_BLOCK = 1 << 18


class Place(NamedTuple):
    offset: int  # in the transcript
    position: int  # of the exchange that starts there, in the archive


class Bookmark(NamedTuple):
    """No text can be guessed from it."""

    key: str
    conditions: str  # under which it holds
    place: Place
    checksum: str  # of all bytes before that place
    parts: Sequence[tuple[Place, Place]]  # the earlier ones that are read too

    @classmethod
    def saved_as(cls, values: Sequence[Any]) -> "Bookmark":
        key, conditions, place, checksum, parts = values
        parts = [(Place(*start), Place(*end)) for start, end in parts]
        return cls(key, conditions, Place(*place), checksum, parts)

    @property
    def reread(self) -> int:
        """How many exchanges the earlier parts have."""
        return sum(end.position - start.position for start, end in self.parts)

    def excerpt_of(self, archived: Session) -> Session:
        """With only the exchanges that are read."""
        every = archived.exchanges
        earlier = (
            each for start, end in self.parts for each in every[start.position : end.position]
        )
        return archived._replace(exchanges=(*earlier, *every[self.place.position :]))


class Resumed(NamedTuple):
    bookmark: Bookmark
    turns: Session  # those of the parts that were read
    rest: bytes  # of the transcript, from the bookmark on
    checksum: xxh3_64  # of what is before that

    def fits(self, archived: Session, excerpt: Session, merged: Session) -> bool:
        """Whether the exchanges that were not read have no bearing on these, nor these on them."""
        skipped, reread = archived.exchanges[: self.bookmark.place.position], self.bookmark.reread
        before, after = excerpt.exchanges[reread:], merged.exchanges[reread:]
        return (
            merged._replace(exchanges=merged.exchanges[:reread], updated=excerpt.updated)
            == excerpt._replace(exchanges=excerpt.exchanges[:reread])
            and _gaps(after) == _gaps(before)
            and _summaries(after) == _summaries(before)
            and {each.id for each in after if each.id}.isdisjoint(each.id for each in skipped)
            and not self._gives_away(archived)
        )

    def _gives_away(self, archived: Session) -> bool:
        """Whether new tool output labels as a secret what was archived bare."""
        readable = decode(self.rest).replace("\\n", "\n").replace('\\"', '"')
        secrets = scrub_together((), evidence=[readable]).known.kinds
        said = "\n".join(archived.texts()) if secrets else ""
        return any(secret in said for secret in secrets)

    def moved_on(self, session: Session, scope: Scope) -> Bookmark:
        """The bookmark, once this is archived."""
        old = self.bookmark
        places = [old.place, *_places(self.turns, session, after=old.place.position)]
        self.checksum.update(self.rest[: places[-1].offset - old.place.offset])
        parts = [*old.parts, *_needed(places, session)]
        return Bookmark(
            old.key, conditions(old.key, scope), places[-1], self.checksum.hexdigest(), parts
        )


def conditions(key: str, scope: Scope) -> str:
    """If any of these has changed, what was skipped would now be read in another way."""
    return f"{store.stamps([key]).get(key)} {READER_VERSION} {scope.settings.activity}"


def place(transcript: Path, turns: Session, session: Session, scope: Scope) -> Bookmark | None:
    """A bookmark, after all of a transcript's turns have been archived as this session."""
    places = [Place(0, 0), *_places(turns, session, after=0)]
    if not places[1:] or places[-1].offset < SHORTEST or len(split_at_gaps(session.title)) > 1:
        return None
    with transcript.open("rb", buffering=0) as file:
        checksum = _checksum(file, places[-1].offset).hexdigest()
    parts = [(places[0], places[1]), *_needed(places[1:], session)]
    return Bookmark(session.key, conditions(session.key, scope), places[-1], checksum, parts)


def resume(transcript: Path, bookmark: Bookmark) -> Resumed | None:
    """Read on, unless the host has changed what came before."""
    offset, size = bookmark.place.offset, transcript.stat().st_size
    wanted = size - offset + sum(end.offset - start.offset for start, end in bookmark.parts)
    if size <= offset or wanted > size * LARGEST_SHARE:
        return None
    with transcript.open("rb", buffering=0) as file:
        if (checksum := _checksum(file, offset)).hexdigest() != bookmark.checksum:
            return None
        rest, earlier = file.read(), []
        for start, end in bookmark.parts:
            file.seek(start.offset)
            earlier.append(file.read(end.offset - start.offset))
    read_on = quirks_of(bookmark.key.partition("/")[0]).read_on
    turns = read_on(transcript, b"".join(earlier), rest, offset)
    return Resumed(bookmark, turns, rest, checksum) if turns else None


def _checksum(file: BinaryIO, length: int) -> xxh3_64:
    checksum = xxh3_64()
    while length and (block := file.read(min(length, _BLOCK))):
        checksum.update(block)
        length -= len(block)
    return checksum


def _places(turns: Session, session: Session, *, after: int) -> list[Place]:
    offsets = {
        turn.id: int(text)
        for turn in turns.exchanges
        for kind, text in turn.notes
        if kind == OFFSET
    }
    later = enumerate(session.exchanges[after + 1 :] if offsets else (), after + 1)
    places = [Place(offsets[each.id], position) for position, each in later if each.id in offsets]
    return places if places == sorted(places) else []  # the archive may keep an earlier order


def _needed(places: Sequence[Place], session: Session) -> list[tuple[Place, Place]]:
    """The parts with a gap. One that ends by asking for a secret tells what the reply is."""
    every = session.exchanges
    return [
        (start, end)
        for start, end in pairwise(places)
        if _gaps([*every[start.position : end.position], Exchange(every[end.position].prompt)])
    ]


def _gaps(exchanges: Sequence[Exchange]) -> int:
    return len(split_at_gaps("\n".join(text for each in exchanges for text in each.texts()))) - 1


def _summaries(exchanges: Sequence[Exchange]) -> list[str]:
    """A summary is left out where it may retell an exchange that is."""
    return [text for each in exchanges for kind, text in each.notes if kind == "summary"]
