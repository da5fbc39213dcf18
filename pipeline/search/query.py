"""Any text, as the terms to look up. Nothing that a person types is FTS5 syntax."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from pipeline.base import dates
from pipeline.views.index import english, spelling

LONGEST, MOST_TERMS, LONGEST_PHRASE = 4000, 48, 16  # a pasted log must not make a search slow
NEIGHBOURS_WEIGHT = 0.15
START_WEIGHT = 0.2
SHORT_QUERY = 3  # words
SHORTEST_HASH = 7  # as git prints them
MOST_IDS = 4
LOG_LINES = 3  # a query with more lines than these was pasted

# A short run of these letters alone is a word, and of digits alone a number.
_HASH = re.compile(r"(?i)(?=.*\d)(?=.*[a-f])[0-9a-f]{4,64}|[0-9a-f]{8,64}|\d{7}")
_ERROR = re.compile(
    r"""(?ix) (?:error|exception)\b (?![./(_-]\w)  # but not in the name of a file or a function
    | \b(?:fatal|fail|panic|cannot|not[ ]found) | \.\w+:\d+:\d+:[ ]"""
)
_DATE = re.compile(r"20\d\d(?: \d\d){0,2}|[0-3]?\d(?: ?(?:st|nd|rd|th))?")
_UUID = re.compile(r"(?i)\b[0-9a-f]{8}-[0-9a-f]{4}\b(?:-[0-9a-f]{1,12}\b){0,3}")


class Term(NamedTuple):
    match: str  # an FTS5 expression; empty for symbols, which only a scan can find
    text: str  # as typed, to highlight it where only an extra spelling matched
    weight: float = 1.0
    is_bonus: bool = False  # another way to hold words that are terms already


def terms_of(query: str) -> list[Term]:
    """The terms of a query. Its function words count only if it has no others."""
    query = unicodedata.normalize("NFKC", essence_of(query))
    words = list(_content_terms(query)) or [_word(run) for run in spelling.runs(query)]
    bonuses = [
        Term(f"NEAR({first.match} {second.match}, 4)", "", NEIGHBOURS_WEIGHT, is_bonus=True)
        for first, second in pairwise(_plain_words(query))
        if first != second
    ]
    if len(words) <= SHORT_QUERY:  # then `auth` may well mean `authentication`
        starts = (term.text for term in words if re.fullmatch(r"[A-Za-z]{4,}", term.text))
        bonuses += (Term(f'"{start}"*', start, START_WEIGHT, is_bonus=True) for start in starts)
    for quoted in re.findall(r'["“]([^"“”]+)["”]', query):
        if len(runs := spelling.runs(quoted)) > 1:
            bonuses.insert(0, Term(_phrase(runs), quoted, 2.0, is_bonus=True))
    distinct: dict[str, Term] = {}
    for term in (*words, *bonuses):
        if term.match not in distinct or distinct[term.match].weight < term.weight:
            distinct[term.match] = term
    return list(distinct.values())[:MOST_TERMS]


def weighty(terms: Iterable[Term]) -> list[Term]:
    """Those that tell a query's subject. Light words and dates do only if it has no others."""
    words = [term for term in terms if term.match and not term.is_bonus]
    light = english.LIGHT_WORDS.union(dates.MONTHS.split())
    telling = (term for term in words if term.text.lower() not in light)
    return [term for term in telling if not _DATE.fullmatch(term.text)] or words


def essence_of(query: str) -> str:
    """As much as is searched. Of a pasted log that is the lines which tell of an error, if any."""
    lines = query.splitlines()
    errors = [line for line in lines if _ERROR.search(line[:500])] if len(lines) > LOG_LINES else []
    return ("\n".join(dict.fromkeys(errors)) or query)[:LONGEST]


def is_only_ids(query: str) -> bool:
    """Hashes and ids have no meaning to search by."""
    return all(map(_HASH.fullmatch, spelling.runs(_UUID.sub(" ", essence_of(query)))))


def session_ids_in(query: str) -> list[str]:
    """The words that could be a session's id or its start. Among others, it takes a longer one."""
    words = re.findall(r"[\w-]+", essence_of(query).lower())
    shortest = 4 if len(words) == 1 else 8
    ids = (word for word in words if _HASH.fullmatch(word) or re.search(r"\d", word))
    return [word for word in ids if len(word) >= shortest][:MOST_IDS]


def _content_terms(query: str) -> Iterator[Term]:
    for chunk in english.without_contractions(query).split():
        for found in re.finditer(spelling.SYMBOL_NAME, chunk):
            yield Term(_phrase([spelling.symbol_word(*found.groups())]), found[0])
        for found in _UUID.finditer(chunk):
            yield Term(_phrase(found[0].split("-")) + "*", found[0])
        runs = spelling.runs(_UUID.sub(" ", re.sub(spelling.SYMBOL_NAME, " ", chunk)))
        if any(spelling.is_unspaced(run[0]) for run in runs):
            for run in runs:
                yield from _unspaced(run) if spelling.is_unspaced(run[0]) else _name([run])
        elif runs:
            yield from _name(runs)


def _name(runs: list[str]) -> Iterator[Term]:
    """A word, or a name, path or ticket: that finds itself first, and then its parts."""
    parts = [part for run in runs for part in _parts(run)]
    if len(parts) > 1:
        spellings = dict.fromkeys(map(_phrase, (runs, parts, ["".join(runs)])))
        yield Term(" OR ".join(spellings), " ".join(parts[:LONGEST_PHRASE]))
    for part in parts:
        if not english.is_function_word(part):
            yield _word(part)._replace(weight=1 if len(parts) == 1 else 1 / len(parts))


def _parts(run: str) -> list[str]:
    return spelling.name_parts(run) if run.isascii() and not _HASH.fullmatch(run) else [run]


def _word(word: str) -> Term:
    plain = spelling.folded(word)
    if _HASH.fullmatch(word):  # the chat may have more of it, or less
        shorter = (f'"{plain[:length]}"' for length in range(SHORTEST_HASH, min(len(word), 13)))
        return Term(" OR ".join((f'"{plain}"*', *shorter)), word)
    if len(plain) > 4 and "\u0370" <= plain[0] <= "\u052f":
        # Greek and Cyrillic words change their endings, and the stemmer knows only English.
        stem = plain[: max(4, len(plain) - 2)]
        return Term(f'"{stem}"*', word[: len(stem)])
    forms = dict.fromkeys((word.lower(), *english.forms_of(plain)))
    return Term(" OR ".join(_phrase([form]) for form in forms), word)


def _unspaced(run: str) -> Iterator[Term]:
    if len(run) == 1:
        yield Term(f'"{run}"*', run)
        return
    pairs = spelling.pairs(run)[:-1]
    yield from (Term(_phrase([pair]), pair, 1 if len(pairs) == 1 else 0.6) for pair in pairs)
    if len(pairs) > 1:
        yield Term(_phrase(pairs), run[: LONGEST_PHRASE + 1], is_bonus=True)


def _plain_words(query: str) -> list[Term]:
    words = re.findall(r"(?<![^\s\"(])[A-Za-z]+(?![^\s\"),.?!:;'’])", query)
    return [Term(_phrase([word]), word) for word in words if not english.is_function_word(word)]


def _phrase(words: list[str]) -> str:
    return f'"{" ".join(words[:LONGEST_PHRASE]).lower()}"'
