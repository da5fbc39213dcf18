"""Correcting the words of a query that match nothing.

A correction comes only from the passages being searched, since it is shown to whoever asked.
"""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from string import ascii_lowercase

from pipeline.search.query import Term, essence_of, terms_of
from pipeline.search.selection import Selection
from pipeline.views.index.passages import MATCH_END, MATCH_START, Texts

WORD = re.compile(r"(?<![^\W_])[A-Za-z]{5,30}(?![^\W_])")
MOST_WORDS = 8  # with more unknown words than these, it is no slip of the hand
LONG_WORD = 7  # letters; a shorter word shares its stem with unrelated ones
SAMPLE = 100  # passages, in which the candidates are counted


def corrections(
    connection: sqlite3.Connection, query: str, selection: Selection, elsewhere: Iterable[str]
) -> dict[str, str]:
    """For each such word, its commonest neighbour. Words in the texts `elsewhere` are right."""
    words = {word.lower() for word in WORD.findall(essence_of(query))}
    lookups: dict[str, list[str]] = {}
    for term in terms_of(query):
        if (word := term.text.replace(" ", "").lower()) in words:
            lookups.setdefault(word, []).append(term.match)
    unknown = [
        word
        for word, matches in lookups.items()
        if not next(_highlighted(connection, " OR ".join(matches), selection), "")
    ]
    if not 0 < len(unknown) <= MOST_WORDS:
        return {}
    from pipeline.views.palace import model  # most queries do not get here

    # A word that is merely new to this project is one slip from another as often as not.
    known, english = " ".join(elsewhere).lower(), model.vocabulary()
    wrong = (word for word in unknown if word not in known and english.isdisjoint(_forms(word)))
    found = {word: _nearest(connection, word, selection) for word in wrong}
    return {word: correction for word, correction in found.items() if correction}


def applied(query: str, corrected: dict[str, str]) -> str:
    return WORD.sub(lambda word: corrected.get(word[0].lower(), word[0]), query)


def or_as_typed(terms: Iterable[Term], corrected: dict[str, str]) -> list[Term]:
    """Someone else's drawer may have the word that we do not."""
    typed = {right: word for word, right in corrected.items()}
    return [
        term._replace(match=f'{term.match} OR "{typed[term.text]}"') if term.text in typed else term
        for term in terms
    ]


def notice(corrected: dict[str, str]) -> str:
    changes = ", ".join(f'"{right}" instead of "{word}"' for word, right in corrected.items())
    return f"Searched for {changes}." if changes else ""


def _forms(word: str) -> tuple[str, str]:
    return word, re.sub("(?:s|ed|ing)$", "", word)


def _nearest(connection: sqlite3.Connection, word: str, selection: Selection) -> str:
    candidates = set(_neighbours(word))
    match = " OR ".join(f'"{candidate}"' for candidate in sorted(candidates))
    sample = " ".join(islice(_highlighted(connection, match, selection), SAMPLE))
    written = Counter(re.findall(f"{MATCH_START}([a-z]+){MATCH_END}", sample.lower()))
    # The index has stems, so it also gives other forms of a candidate.
    shortest = max(LONG_WORD, len(word) - 2)
    likely = (each for each in written if each in candidates or len(each) >= shortest)
    return max(likely, key=lambda each: (each in candidates, written[each], each), default="")


def _neighbours(word: str) -> Iterator[str]:
    """One slip away. The first letter is seldom the wrong one."""
    for at in range(1, len(word) + 1):
        start, rest = word[:at], word[at:]
        yield start + rest[1:]
        yield start + rest[1:2] + rest[:1] + rest[2:]
        for letter in ascii_lowercase:
            yield start + letter + rest
            yield start + letter + rest[1:]


def _highlighted(connection: sqlite3.Connection, match: str, selection: Selection) -> Iterator[str]:
    columns = (f"highlight(words, {n}, char(1), char(2))" for n in range(len(Texts._fields)))
    for row in connection.execute(
        f"""SELECT {", ".join(columns)} FROM words CROSS JOIN passages ON number = words.rowid
        WHERE words MATCH ? AND {selection.condition}""",
        (match, *selection.values),
    ):
        yield " ".join(row)
