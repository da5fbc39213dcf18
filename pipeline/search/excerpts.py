"""The part of a passage that best shows why it was found."""

import re
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from math import fsum
from typing import NamedTuple

from pipeline.search.hits import Span
from pipeline.search.query import Term
from pipeline.views.index import database
from pipeline.views.index.passages import (
    EXTRAS,
    MATCH_END,
    MATCH_START,
    Texts,
    with_extras,
    without_codes,
    without_extras,
)
from pipeline.views.index.spelling import is_unspaced

LENGTH = 700
MOST_MATCHES = 50  # of one term in one column
SIDE_LENGTH = 200  # for a part that is there only to give context


class Match(NamedTuple):
    start: int
    end: int
    term: Term


class Excerpt(NamedTuple):
    text: str
    matches: tuple[Match, ...] = ()

    @property
    def terms(self) -> set[Term]:
        return {match.term for match in self.matches}

    @property
    def spans(self) -> tuple[Span, ...]:
        """In order, and joined where they touch."""
        spans: list[Span] = []
        for start, end, _ in sorted(self.matches):
            if spans and start <= spans[-1][1]:
                start, end = spans[-1][0], max(spans.pop()[1], end)
            spans.append((start, end))
        return tuple(spans)


def read(connection: sqlite3.Connection, number: int, terms: Iterable[Term]) -> dict[str, Excerpt]:
    """Each column of a passage, whole, with the places of these terms."""
    row = connection.execute("SELECT * FROM words WHERE rowid = ?", [number]).fetchone()
    texts = [without_extras(column) for column in row]
    matches: list[list[Match]] = [[] for _ in texts]
    columns = ", ".join(f"highlight(words, {n}, :start, :end)" for n in range(len(texts)))
    for term in (term for term in terms if term.text):
        if not term.match:
            for found, text in zip(matches, texts, strict=True):
                found += (Match(*at.span(), term) for at in re.finditer(re.escape(term.text), text))
            continue
        for marked in connection.execute(
            f"SELECT {columns} FROM words WHERE words MATCH :match AND rowid = :number",
            {"start": MATCH_START, "end": MATCH_END, "match": term.match, "number": number},
        ):
            for found, text, column in zip(matches, texts, marked, strict=True):
                found += (Match(*span, term) for span in _spans(column, text, term)[:MOST_MATCHES])
    whole = (Excerpt(text, tuple(sorted(some))) for text, some in zip(texts, matches, strict=True))
    return dict(zip(Texts._fields, whole, strict=True))


def of_passage(columns: Mapping[str, Excerpt], rarity: Mapping[Term, float]) -> Excerpt:
    """The prompt after a `>`, the answer, and what else holds a term that those do not."""
    always = ("prompt", "answer", "notes", "activity")
    shown = {name: columns[name] for name in always if columns[name].text}
    for name in ("aside", "labels"):
        seen = {term for part in shown.values() for term in part.terms}
        is_the_only_reply = name == "aside" and not shown.keys() - {"prompt"}
        if columns[name].terms - seen or (is_the_only_reply and columns[name].text):
            shown[name] = columns[name]
    main = max(shown, key=lambda name: (_worth(shown[name].matches, rarity), name), default="")
    sides = sum(min(len(part.text), SIDE_LENGTH) for name, part in shown.items() if name != main)
    lengths = {main: max(LENGTH - sides, 2 * SIDE_LENGTH)}
    spare = max(lengths[main] - len(shown[main].text), 0) if shown else 0
    text, matches = "", []
    for name, part in shown.items():
        cut = window(part, lengths.get(name, SIDE_LENGTH + spare), rarity)
        text += ("\n" if text else "") + ("> " if name == "prompt" else "")
        matches += _moved(cut.matches, len(text))
        text += cut.text.replace("\n", " ") if name in ("prompt", "labels") else cut.text
    return Excerpt(text, tuple(matches))


def window(whole: Excerpt, length: int, rarity: Mapping[Term, float]) -> Excerpt:
    """About `length` characters with the rarest terms, from the start of a sentence if it can."""
    text = whole.text
    if len(text) <= length:
        return whole

    def within(start: int, end: int) -> list[Match]:
        return [match for match in whole.matches if start <= match.start and match.end <= end]

    starts = sorted({_start_before(text, match.start, length) for match in whole.matches} or [0])
    start = max(starts, key=lambda start: _worth(within(start, start + length), rarity))
    needed = max((match.end for match in within(start, start + length)), default=start)
    end = _end_before(text, max(needed, start + length // 2), start + length)
    before, after = "… " if start else "", " …" if text[end:].strip() else ""
    moved = _moved(within(start, end), len(before) - start)
    return Excerpt(before + text[start:end].rstrip() + after, tuple(moved))


def _spans(column: str, text: str, term: Term) -> list[Span]:
    marked, _, extras = column.partition(EXTRAS)
    found = re.finditer(f"{MATCH_START}[^{MATCH_END}]*{MATCH_END}", marked)
    spans = [(match.start() - 2 * n, match.end() - 2 * n - 2) for n, match in enumerate(found)]
    if MATCH_START not in extras:
        return spans
    # The match is in a name or in unspaced text, of which the tokenizer marks all or nothing.
    typed = r"[\W_]?".join(map(re.escape, term.text.split()))
    for pattern in (typed, re.escape(term.text[: max(3, len(term.text) - 3)])):
        part = f"(?!(?<=[a-z])[a-z])(?i:{pattern})[a-z]*"  # a whole part of the name
        if inside := [match.span() for match in re.finditer(part, text)]:
            return inside + [
                span for span in spans if not any(map(is_unspaced, text[slice(*span)]))
            ]
    return spans


def _worth(matches: Iterable[Match], rarity: Mapping[Term, float]) -> float:
    """An exact sum, since a set's order differs from run to run and would break ties."""
    return fsum(rarity.get(term, 1) for term in {match.term for match in matches})


def _moved(matches: Iterable[Match], by: int) -> list[Match]:
    return [Match(start + by, end + by, term) for start, end, term in matches]


def _start_before(text: str, position: int, length: int) -> int:
    earliest = position - length // 2
    if earliest <= 0:
        return 0
    if (gap := _last_sentence_gap(text, earliest, position)) < 0:
        gap = text.find(" ", earliest, position)
    if gap < 0:
        return position - length // 4
    return position - len(text[gap + 1 : position].lstrip())


def _end_before(text: str, earliest: int, latest: int) -> int:
    if latest >= len(text):
        return len(text)
    if (gap := _last_sentence_gap(text, earliest, latest)) < 0:
        gap = text.rfind(" ", earliest, latest)
    return latest if gap < 0 else gap + 1


def _last_sentence_gap(text: str, start: int, end: int) -> int:
    return max(text.rfind(gap, start, end) for gap in ("\n", ". ", "? ", "! ", "。"))


def in_unindexed(texts: Sequence[str], terms: Sequence[Term]) -> list[Excerpt]:
    """Texts that are not in the index, such as learnings, each with the places of the terms."""
    if not texts:
        return []
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(database.WORDS)
        connection.executemany(
            "INSERT INTO words (rowid, prompt, answer, notes, aside, labels, activity)"
            " VALUES (?, '', ?, '', '', '', '')",
            enumerate(with_extras(without_codes(text)) for text in texts),
        )
        lookup = "SELECT rowid FROM words WHERE words MATCH ?"
        holders = {term: {n for (n,) in connection.execute(lookup, [term.match])} for term in terms}
        return [
            read(connection, n, (term for term in terms if n in holders[term]))["answer"]
            for n in range(len(texts))
        ]
