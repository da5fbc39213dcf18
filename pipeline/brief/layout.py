"""A brief and its sections, fitted into a budget. A line is there whole, or not at all."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from pipeline.brief import Given, tokens
from pipeline.model.session import ExchangeRef

MOST_MISSES = 12  # lines in a row that did not fit, after which a section stops trying
MOST_OTHER_WORK = 0.3  # of a brief

if TYPE_CHECKING:
    _MaybeLine: TypeAlias = "Line | None"
else:  # for a field whose type is in quotes, `typing` would start the compiler in each hook
    _MaybeLine = object


class Line(NamedTuple):
    text: str
    section: str
    key: str = ""  # of the session that it came from
    position: int | None = None  # of the exchange
    learning: str = ""  # or the learning's id
    handle: str = ""  # for `pins.set_state`; empty if the line cannot be pinned or hidden
    is_pinned: bool = False
    time: str = ""
    under: _MaybeLine = None  # the line that this one adds detail to
    is_other_work: bool = False  # on a branch that has a history of its own


class Section(NamedTuple):
    heading: str
    share: float  # of the budget, that it gets before any section gets more
    lines: Sequence[Line]  # the most wanted first
    most: float = 0  # of the budget, if it may not have all that is left


def fitted(sections: Sequence[Section], budget: int, frame: int) -> list[Section]:
    """Pinned lines first, then each section up to its share, then whatever still fits.

    `frame` is the cost of the text around the sections.
    """
    chosen: list[dict[Line, None]] = [{} for _ in sections]
    spent = [0] * len(sections)
    costs = cache(tokens.estimate)
    on_other_work = 0

    def fill(number: int, lines: Sequence[Line], most: float) -> None:
        nonlocal on_other_work
        misses, mine = 0, chosen[number]
        for line in lines:
            if line in mine or (line.under and line.under not in mine):
                continue
            cost = costs(line.text) + (0 if mine else costs(sections[number].heading))
            total = frame + sum(spent) + cost
            other = on_other_work + (cost if line.is_other_work else 0)
            is_in_proportion = other <= MOST_OTHER_WORK * total or not line.is_other_work
            if spent[number] + cost <= most and total <= budget and is_in_proportion:
                mine[line], spent[number], on_other_work = None, spent[number] + cost, other
            elif (misses := misses + 1) == MOST_MISSES:
                return

    for number, section in enumerate(sections):
        pinned = [line for line in section.lines if line.is_pinned]
        fill(number, [each for line in pinned for each in (line.under, line) if each], budget)
    for number, section in enumerate(sections):
        fill(number, section.lines, section.share * (budget - frame))
    for number, section in enumerate(sections):
        fill(number, section.lines, (section.most or 1) * budget)
    return [
        section._replace(
            lines=list(_in_order([line for line in dict.fromkeys(section.lines) if line in mine]))
        )
        for section, mine in zip(sections, chosen, strict=True)
        if mine
    ]


def _in_order(lines: Sequence[Line]) -> Iterator[Line]:
    """The latest first, each with its details."""
    heads = [line for line in lines if not line.under]
    for head in sorted(heads, key=lambda line: line.time, reverse=True):
        yield head
        yield from (line for line in lines if line.under == head)


class Brief(NamedTuple):
    text: str = ""  # already marked; empty if there is nothing to say
    lines: tuple[Line, ...] = ()  # those that came from somewhere, without headings
    notice: str = ""  # for the person: what the chat was told, in numbers

    @property
    def ids(self) -> tuple[str, ...]:
        """The answers that it quotes, as `recall_for_prompt` takes them in `given`."""
        quoted = (line for line in self.lines if ":outcome:" in line.handle)
        return tuple(
            dict.fromkeys(ExchangeRef(line.key, line.position or 0).address for line in quoted)
        )

    @property
    def given(self) -> Given:
        return Given(self.text, self.notice, self.ids)
