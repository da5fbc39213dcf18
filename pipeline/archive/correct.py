"""Correcting an archived chat by its turns, as a mended reader reports them.

This comes before the merge, and only removes or moves text that is archived already. It removes
what a turn still holds and shows to be the host's. The turns are not scrubbed yet, so texts are
compared but for their gaps: the places where a secret, a private span or an erased text was.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from pipeline.archive.merge import is_copy_of, split_at_gaps
from pipeline.archive.places import places_of
from pipeline.model.session import Exchange, Note, Session
from pipeline.model.turns import (
    BY_HOST,
    RECOVERED,
    discarded,
    exchange_of,
    groups,
    is_empty,
    joined,
    with_exchanges,
)

_OUTCOMES = ("commit", "pull-request", "plan")  # notes that only a reader's skill brings out


class Limits(NamedTuple):
    """What the ledger says of a chat's turns."""

    barred: Collection[int] = ()  # positions of those that were erased, or said in a pause
    erased: Collection[int] = ()  # of those, the ones that were erased one by one
    may_hold_erased: Callable[[str], bool] = lambda time: False  # asked of a recovered text's time


class Corrected(NamedTuple):
    archived: Session | None
    read: Session  # with exchanges in place of turns
    withheld: int = 0  # how many exchanges lack something that was newly recovered
    barred: Sequence[Exchange] = ()  # those that `read` lacks for the ledger's sake


def correct(archived: Session | None, turns: Session, limits: Limits) -> Corrected:
    correction = _Correction(archived.exchanges if archived else (), turns.exchanges, limits)
    for positions in groups(turns):
        correction.take(positions)
    said = {n: each for n, each in enumerate(correction.read) if not is_empty(each)}
    read = with_exchanges(turns, list(said.values()))
    barred = [said.pop(n) for n in correction.barred if n in said]
    read = read._replace(exchanges=tuple(said.values()))
    if not archived:
        return Corrected(None, read, correction.withheld, barred)
    is_new_title = read.title and not archived.title and read.updated <= archived.updated
    if is_withheld := bool(
        is_new_title and not limits.barred and limits.may_hold_erased(read.updated)
    ):
        read = read._replace(title="")
    left = tuple(each for each in correction.stored.values() if not is_empty(each))
    archived = archived if left == archived.exchanges else with_exchanges(archived, left)
    return Corrected(archived, read, correction.withheld + is_withheld, barred)


class _Correction:
    """Goes through a chat's turns, an exchange's worth at a time."""

    def __init__(
        self, stored: Sequence[Exchange], turns: Sequence[Exchange], limits: Limits
    ) -> None:
        self.stored = dict(enumerate(stored))
        self.read: list[Exchange] = []
        self.barred: list[int] = []  # positions in `read`
        self.withheld = 0
        self._turns, self._limits = turns, limits
        self._places = places_of(stored, turns)
        self._before = stored
        # A chat that could not be read at all, or one of which a part was missed.
        self._is_old = bool(stored) or all(RECOVERED in turn.marks for turn in turns)
        self._holder: int | None = None  # where an earlier reader put what was said next
        self._owner = 0  # the position in `read` of the exchange that is stored there
        self._follows_erased = False

    def take(self, positions: list[int]) -> None:
        first = positions[0]
        place, is_recovered = self._places.get(first), RECOVERED in self._turns[first].marks
        allowed = [n for n in positions if n == first or n not in self._limits.barred]
        exchange = exchange_of([self._turns[n] for n in allowed])
        earlier_holder = self._holder
        if place is not None or not is_recovered:
            self._holder = place
        if place is not None:
            self._clean_prompt(place, self._turns[first], exchange.prompt)
        self._absorb(positions)
        if is_recovered and place is None and self._follows_erased:
            return  # it was a part of that exchange when the person erased it
        self._follows_erased = place is None and first in self._limits.erased
        if first in self._limits.barred:
            self.barred.append(len(self.read))
            self.read.append(exchange)
        elif is_recovered and place is None and self._withholds(exchange):
            self.read[-1:] = [joined(before, exchange) for before in self.read[-1:]]
        else:
            if is_recovered and earlier_holder is not None:
                exchange = self._split_from(earlier_holder, exchange)
            self.read.append(exchange if place is None else self._without_news(place, exchange))
        if place is not None:
            self._owner = len(self.read) - 1

    def _withholds(self, exchange: Exchange) -> bool:
        is_withheld = self._is_old and self._limits.may_hold_erased(exchange.time)
        self.withheld += is_withheld
        return is_withheld

    def _clean_prompt(self, place: int, turn: Exchange, prompt: str) -> None:
        stored = self.stored[place]
        wrapped = [turn.prompt] if BY_HOST in turn.marks else discarded([turn])
        if stored.prompt == prompt or not any(is_copy_of(stored.prompt, t) for t in wrapped):
            return
        words = prompt.removeprefix("!")
        if len(split_at_gaps(stored.prompt)) > 1 and words not in stored.prompt:
            sieve = _Sieve(gone=wrapped, kept=[words])
            prompt = prompt.removesuffix(words) + sieve.sift(stored.prompt)
        notes = (note for note in stored.notes if prompt or note.kind != "typed")
        self.stored[place] = stored._replace(prompt=prompt, notes=tuple(notes))

    def _absorb(self, positions: list[int]) -> None:
        """Join the host's archived turns to their exchange, and take out what was discarded."""
        turns = [self._turns[n] for n in positions]
        for place in (self._places[n] for n in positions[1:] if n in self._places):
            if self._holder is not None and self._holder < place:
                self.stored[self._holder] = joined(
                    self.stored[self._holder], self.stored.pop(place)
                )
            else:  # the exchange before it was erased
                self.stored[place] = self.stored[place]._replace(prompt="")
                self._holder = place
        # Where a host has two stores, the exchange may have had those turns' answers already.
        repeated = [self._turns[n].answer for n in positions[1:] if n in self._places]
        if self._holder is not None and (gone := discarded(turns) + repeated):
            kept = exchange_of(turns)
            if positions[0] not in self._places and self.read:
                kept = joined(self.read[self._owner], kept)
            self.stored[self._holder] = _without(self.stored[self._holder], gone, kept)

    def _split_from(self, holder: int, recovered: Exchange) -> Exchange:
        """The reply to a prompt that was missed is archived with the exchange before it."""
        stored, owner = self.stored[holder], self.read[self._owner]
        reply = [recovered.answer, *recovered.files, *(note.text for note in recovered.notes)]
        if (shorter := _without(stored, reply, owner)) == stored:
            return recovered
        if "erased" in stored.marks or _gaps(shorter) != _gaps(stored):
            # Read afresh, the reply could bring back what was taken out of it. So it stays.
            self.read[self._owner] = joined(owner, recovered)
            return recovered._replace(narration=(), closing="", files=(), notes=())
        self.stored[holder] = shorter
        return recovered

    def _without_news(self, place: int, exchange: Exchange) -> Exchange:
        """An old exchange without its new files, outcomes and activity, if they must wait."""
        stored = self.stored[place]
        if place == len(self._before) - 1 and not is_copy_of(stored.answer, exchange.answer):
            # It has gone on since. If the erase saw none of its activity, it may have missed some.
            is_unseen = exchange.activity and not stored.activity and self._withholds(exchange)
            return exchange._replace(activity=()) if is_unseen else exchange
        # A plan was the prompt, or the answer before it.
        near = self._before[max(place - 1, 0) : place + 1]
        said = "\n".join(text for each in near for text in (each.prompt, each.answer))
        known = [note.text for note in stored.notes]
        known += [text for kind, text in exchange.notes if kind == "plan" and text in said]
        notes = tuple(
            note
            for note in exchange.notes
            if note.kind not in _OUTCOMES or any(is_copy_of(each, note.text) for each in known)
        )
        files = tuple(f for f in exchange.files if any(_is_file(each, f) for each in stored.files))
        activity = exchange.activity if _steps(exchange) == _steps(stored) else ()
        old = exchange._replace(files=files, notes=notes, activity=activity)
        return old if old != exchange and self._withholds(exchange) else exchange


def _steps(exchange: Exchange) -> list[tuple[str, str, bool]]:
    return [(each.kind, each.outcome, bool(each.errors)) for each in exchange.activity]


def _without(stored: Exchange, gone: list[str], kept: Exchange) -> Exchange:
    """The archived exchange without these texts, except where `kept` has them too."""

    def stays(text: str, own: Iterable[str], is_it: Callable[[str, str], bool]) -> bool:
        return any(is_it(text, each) for each in own) or not any(is_it(text, g) for g in gone)

    def has(note: Note) -> bool:
        return stays(note.text, (each.text for each in kept.notes), is_copy_of)

    sieve = _Sieve(gone, [kept.answer])
    left = stored._replace(
        narration=tuple(filter(None, map(sieve.sift, stored.narration))),
        closing=sieve.sift(stored.closing),
        files=tuple(file for file in stored.files if stays(file, kept.files, _is_file)),
        notes=tuple(filter(has, stored.notes)),
    )
    if left.answer != stored.answer and Counter(_lines(left.answer)) == Counter(
        _lines(kept.answer)
    ):
        return left._replace(narration=kept.narration, closing=kept.closing)  # the same lines
    return left


class _Sieve:
    """Takes the lines of some texts out of archived ones, but as many stay as `kept` has."""

    def __init__(self, gone: Iterable[str], kept: Iterable[str]) -> None:
        self._gone = {line for text in gone for line in _lines(text)}
        self._kept = Counter(line for text in kept for line in _lines(text))

    def sift(self, text: str) -> str:
        left, stays = list[str](), True
        for line in (lines := text.split("\n")):
            if "".join(split_at_gaps(line)).strip():
                stays = bool(line := self._rest_of(line))
            # A line with nothing to tell it by goes the way of the one before it.
            if stays or (not line and left[-1:] != [""]):
                left.append(line)
        return text if left == lines else "\n".join(left).strip("\n")

    def _rest_of(self, line: str) -> str:
        if self._take_kept(line):
            return line
        if _original_of(line.strip(), self._gone):
            return ""
        bare = line
        for markup in (each for each in self._gone if each in line):
            bare = bare.replace(f" {markup}", "").replace(markup, "")
        return bare if bare != line and self._take_kept(bare) else line

    def _take_kept(self, line: str) -> bool:
        if original := _original_of(line.strip(), self._kept):
            self._kept[original] -= 1
            if not self._kept[original]:
                del self._kept[original]
        return bool(original)


def _original_of(line: str, lines: Collection[str]) -> str:
    if line in lines:
        return line
    has_gaps = len(split_at_gaps(line)) > 1
    return next((each for each in lines if is_copy_of(line, each)), "") if has_gaps else ""


def _lines(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split("\n"))))


def _gaps(exchange: Exchange) -> int:
    texts = (exchange.answer, *exchange.files, *(note.text for note in exchange.notes))
    return len(split_at_gaps("".join(texts)))


def _is_file(stored: str, path: str) -> bool:
    """Whether these are one file. An archived name is relative to the repository."""
    depth = stored.count("/") + 1
    ending = "/".join(path.replace("\\", "/").split("/")[-depth:])
    return stored == path or is_copy_of(stored, ending)
