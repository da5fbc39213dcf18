"""A session cut into passages, the units that are searched: one for most exchanges."""

from collections.abc import Iterator
from itertools import zip_longest
from math import inf
from typing import NamedTuple

from pipeline.model.activity import Action
from pipeline.model.session import Exchange, Session
from pipeline.views.index.spelling import extra_spellings

LONGEST_PIECE = 2000  # so that a pasted log does not drown the answer beside it
SHORT_NARRATION = 200
LONGEST_COMMAND = 200
REPEATS_WITHIN = 30  # exchanges, so that adding one to a long session reads no more than these

# Control codes, which `_pieces` takes out of every text.
MATCH_START, MATCH_END, EXTRAS = "\x01", "\x02", "\x03"


class Texts(NamedTuple):
    """The columns of a passage."""

    prompt: str
    answer: str  # the closing answer, and narration that is long enough to explain something
    notes: str
    aside: str  # short narration, and summaries that repeat what was said
    labels: str  # the title, and the files that were edited
    activity: str = ""  # commands, their errors, and commits: in passages that hold nothing else


WEIGHTS = (1.0, 1.0, 1.0, 0.25, 1.0, 1.0)


def passages_of(session: Session, first: int = 0) -> Iterator[tuple[int, Texts]]:
    """Each passage, with the position of its exchange."""
    for position, exchange in enumerate(session.exchanges[first:], first):
        columns = _columns(exchange, title=session.title if position == 0 else "")
        for pieces in zip_longest(*map(_pieces, columns), fillvalue=""):
            yield position, Texts(*pieces)


def activity_of(session: Session, first: int = 0) -> Iterator[tuple[int, Texts]]:
    """Likewise for what was done. A session repeats its commands, and only the first counts."""
    start = max(first - REPEATS_WITHIN, 0)
    last_seen: dict[str, int] = {}
    for position, exchange in enumerate(session.exchanges[start:], start):
        told = dict.fromkeys(map(_told, exchange.activity), position)
        done = [each for each in told if position - last_seen.get(each, -inf) > REPEATS_WITHIN]
        last_seen |= told
        if position < first:
            continue
        # An error is asked for by itself, so the other commands must not dilute it.
        failures = ([each] for each in done if "\n" in each)
        for blocks in (*failures, [each for each in done if "\n" not in each]):
            for piece in _pieces(blocks):
                yield position, Texts("", "", "", "", "", piece)


def cut(text: str, longest: int) -> Iterator[str]:
    """In pieces that end with a paragraph, a line or a word, if they can."""
    start = 0
    while len(text) - start > longest:
        limit = start + longest
        breaks = (text.rfind(gap, limit - longest // 2, limit) for gap in _GAPS)
        end = next((found + 1 for found in breaks if found > 0), limit)
        yield text[start:end]
        start = end
    if text:
        yield text[start:]


def with_extras(text: str) -> str:
    return f"{text}{EXTRAS}{extras}" if text and (extras := extra_spellings(text)) else text


def without_extras(column: str) -> str:
    return column.partition(EXTRAS)[0]


def without_codes(text: str) -> str:
    for code in ("\0", MATCH_START, MATCH_END, EXTRAS):
        text = text.replace(code, " ")
    return text


def _columns(exchange: Exchange, title: str) -> tuple[list[str], ...]:
    said = [block for block in exchange.narration if len(block) >= SHORT_NARRATION]
    aside = [block for block in exchange.narration if len(block) < SHORT_NARRATION]
    notes = []
    for kind, text in exchange.notes:
        if kind == "summary":
            aside.append(text)
        elif text not in exchange.prompt:
            notes.append(text)
    return [exchange.prompt], [*said, exchange.closing], notes, aside, [title, *exchange.files]


def _told(action: Action) -> str:
    if action.kind == "command":
        command = next(cut(" ".join(action.text.split()), LONGEST_COMMAND), "")
        return f"$ {command}\n{action.errors}".rstrip()
    return f"commit {action.hash} {' '.join(action.text.split())}" if action.hash else ""


def _pieces(blocks: list[str]) -> list[str]:
    text = without_codes("\n\n".join(filter(None, blocks)))
    return list(map(with_extras, cut(text, LONGEST_PIECE)))


_GAPS = ("\n\n", "\n", " ", "。", ",")
