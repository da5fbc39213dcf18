"""A decision as normalised words, keeping all that could tell it from another."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, dropwhile, pairwise
from typing import NamedTuple

from pipeline.learnings.compare import vocabulary

_IDEOGRAPH = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"(?:[^\W{_IDEOGRAPH}]|[\u0300-\u036f\u0900-\u0e7f])"
_TOKEN = re.compile(
    rf"""
      instead-of | ない | ません | [{_IDEOGRAPH}]
    | (?<!\w) (?P<quote>['"`]) [^\w\s]{{1,3}} (?P=quote)       # a sign that is being talked about
    | (?<!\w) \d+ (?:\.\d+)? (?=[a-zA-Z]{{1,3}}\b(?![./]\w))   # a number, apart from its unit
    | (?: (?<![\w.]) (?:--?|\.{{1,2}}/|[./]) )? {_LETTER}+ (?: [./:]+ {_LETTER}+ )* [+\#]*
    | [,;] | \.(?=\s) | [^\w\s,;.:!?'"`()\-–—。、“”‘’«»]+ | !(?==)
    """,
    re.VERBOSE,
)
_PHRASES = [
    (re.compile(rf"(?i)\b(?:{phrase})\b"), word) for phrase, word in vocabulary.PHRASES.items()
]
_REASON = re.compile(rf"(?i)(?<=\S),? (?:{vocabulary.REASONS})\b((?:(?!\. | but )[^,;])*)")
_OPENING_CASE = re.compile(r"(?i)\A((?:for|in|on|at|when|if|before|after) [^,;]+), ([^,;]+)\Z")
_MEANS_FIRST = re.compile(r"(?i)\A(?:(?:we|always) )*use ([^,;]+?) (?:to|for) ([^,;]+)\Z")
_NOT_INFLECTED = ("https", "rails", "production")
_CONDITIONS = ("for", "when", "whenever", "if")
_CLAUSE_ENDS = (",", ";", ".", "but")


def _stem(word: str) -> str:
    """Enough to join the forms of an English word, and not so much as to join two names."""
    if not (word.isascii() and word.isalpha()) or word in _NOT_INFLECTED:
        return word
    word = re.sub(r"(?<=\w\w)ie[sd]$", "y", word)
    word = re.sub(r"(?<=\w[^su])s$", "", word)
    word = re.sub(r"^(\w*[aeiouy]\w*?\w)(?:ing|ed)$", r"\1", word)
    word = re.sub(r"(?<=\w{4})ly$|(?<=\w{4}t)ion$", "", word)
    return re.sub(r"(?<=\w\w)([bdglmnprt])\1$|(?<=\w{3})e$", r"\1", word)


_SYNONYMS = {
    _stem(word): _stem(group[0])
    for group in map(str.split, vocabulary.SYNONYMS.splitlines())
    for word in group
}


def normal(word: str) -> str:
    folded = word.casefold()
    return vocabulary.NUMBERS.get(folded) or _SYNONYMS.get(stem := _stem(folded), stem)


def normal_set(words: str) -> frozenset[str]:
    return frozenset(map(normal, words.split()))


_FILLERS = normal_set(vocabulary.FILLERS)
_NEGATIONS = frozenset(vocabulary.NEGATIONS.split())
_SECONDS = {normal(unit): seconds for unit, seconds in vocabulary.SECONDS.items()}


class Word(NamedTuple):
    text: str
    is_term: bool  # it carries part of the decision
    written: str = ""
    is_name: bool = False  # written as code or in capitals, so never mere wording


class Wording(NamedTuple):
    words: tuple[Word, ...]  # without the reason
    terms: frozenset[str]
    denied: frozenset[str]  # terms of a clause that is negated, or after "instead of"
    reason: frozenset[str]

    @property
    def texts(self) -> list[str]:
        return [word.text for word in self.words]

    @property
    def listed(self) -> frozenset[str]:
        """The terms on each side of an "and" or "or"."""
        joined = (pair for pair in pairwise(self.texts) if {"and", "or", "/"}.intersection(pair))
        return self.terms.intersection(chain(*joined))

    @property
    def names(self) -> frozenset[str]:
        """The terms that are never mere wording, as "write" is not in "read and write"."""
        return self.listed.union(word.text for word in self.words if word.is_name)

    @property
    def case(self) -> frozenset[str]:
        """The terms after "for", "when" or "if"."""
        return self.terms.intersection(dropwhile(lambda text: text not in _CONDITIONS, self.texts))


@lru_cache(maxsize=4096)
def wording_of(text: str, *, means_last: bool = False) -> Wording:
    """With `means_last`, "Use A to do B" is read as "Do B with A"."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    reasons = _REASON.findall(text)
    rule = _OPENING_CASE.sub(_case_last, _REASON.sub("", text).rstrip(". "))
    rule = _MEANS_FIRST.sub(r"\2 with \1", rule) if means_last else rule
    words = tuple(_in_seconds(list(_words(rule))))
    reason = frozenset(word.text for why in reasons for word in _words(why) if word.is_term)
    terms = frozenset(word.text for word in words if word.is_term)
    return Wording(words, terms, frozenset(_denied(words)), reason)


def is_number(term: str) -> bool:
    return re.fullmatch(r"[-v]?\d[\d.:x]*s?\+?", term) is not None


def _case_last(match: re.Match[str]) -> str:
    return f"{match[2]} {match[1][0].lower()}{match[1][1:]}"


def _words(text: str) -> Iterator[Word]:
    for phrase, word in _PHRASES:
        text = phrase.sub(word, text)
    text = re.sub(r"(?<=\w)'s\b|(?<=\d),(?=\d{3}\b)|\*\*(?=\w)|(?<=\w)\*\*", "", text)
    text = re.sub(r"(?i)(\bprefer\w* (?!to ).+? )(?:over|to)\b", r"\1instead-of", text)
    for match in _TOKEN.finditer(text.rstrip(". ")):
        token, start = match[0], match.start()
        is_code = text.count("`", 0, start) % 2 == 1
        if token.casefold() in _NEGATIONS and not is_code and text[start - 1 : start] != "-":
            yield Word("not", is_term=False)
        elif token in (*_CLAUSE_ENDS, "instead-of"):
            yield Word(token, is_term=False)
        elif token.startswith("-") or (re.search(r"[a-z][A-Z]", token) and is_code):
            yield Word(token, True, token, is_name=True)  # `-v` is not `-V`
        else:
            is_name = is_code or _is_capitalised(token, text[:start])
            yield Word(normal(token), is_name or normal(token) not in _FILLERS, token, is_name)


def _is_capitalised(token: str, before: str) -> bool:
    starts_a_sentence = before.rstrip()[-1:] in ("", ".", ":", "!", "?")
    is_emphasis = token in ("I", "ALWAYS", "MUST", "SHOULD", "ALL")
    return token[0].isupper() and not starts_a_sentence and not is_emphasis


def _in_seconds(words: list[Word]) -> Iterator[Word]:
    """So that one minute is 60 seconds."""
    while words:
        word = words.pop(0)
        if words and words[0].text in _SECONDS and re.fullmatch(r"\d{1,9}(\.\d+)?", word.text):
            word = Word(f"{float(word.text) * _SECONDS[words.pop(0).text]:.12g}s", is_term=True)
        yield word


def _denied(words: tuple[Word, ...]) -> Iterator[str]:
    """In "X must not be Y" the whole clause is denied, and in "X, not Y" only what follows."""
    clause: list[str] = []
    is_denied = False
    for word in (*words, Word(".", is_term=False)):
        if word.text in (*_CLAUSE_ENDS, "instead-of") and not word.is_term:
            yield from clause if is_denied else ()
            clause, is_denied = [], word.text == "instead-of"
        elif word.is_term:
            clause.append(word.text)
        elif word.text == "not":
            is_denied = not is_denied
