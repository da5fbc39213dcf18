"""Reading a secret that a sentence speaks of without labelling it: "I rotated the key. Now: X".

Nothing but closeness ties the two, so these rules take judges that accept only an evident secret.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from pipeline.scrub.judges import Judge
from pipeline.scrub.labels import is_qualified
from pipeline.scrub.lookalikes import prints_no_secret
from pipeline.scrub.model import Rule, regex
from pipeline.scrub.prose import WORD_LIST, is_word_list
from pipeline.scrub.values import Span, accepted_value, line_before
from pipeline.scrub.vocabulary import ABOUT, OTHER_THINGS
from pipeline.scrub.words import MARKER, words_of

_BEHIND, _AHEAD = 80, 160  # characters
_MOST_LINES, _MOST_TRIES = 5, 5
_TO_THE_NEXT_OF_MANY, _TO_ONE_MORE = 40, len(" and then ")
# As in "key length" and "the key point", but not in "the key in production".
_NOT_THE_SECRET = ABOUT - {"at", "in"} | {"point", "points", "findings", "difference", "test"}

# For each judge, the gap before a word that is worth its time.
_CANDIDATE = {
    "evident-key": r"[\s(=](?=\S{20})"
    r"""(?=["'`*]{0,2}[\w+][\w+/.~-]{19})(?=\S{0,60}(?:\d|[A-Z]{2}))""",
    "evident-password": r"[\s(=](?=[^\s(=]{8})(?=[^\s=]{0,60}(?:[\d#!]|[a-z][A-Z]))",
}
_ENDS_THE_LINE_ABOVE = r"\S+ ?\r?\n.*"
_NEXT_SETTING = r"""[,;{&] ?[\w.-]+ ?[:=] ?$|["']: $"""
_SETTING = rf"\w=$|^[\W\d]*[\w.-]+(?: [\w.-]+)? *[:=] $|{_NEXT_SETTING}"
_LIST_ENDS = r"""(?=["'`,;)\s]|[.!?]?(?:\s|\Z))"""
_GIVEN_WORDS = (
    r"""(?:[:=：是は] ?|\n[ \t>]{0,8}| (?=["'`])"""
    r"| (?:is|was|it's|with|to|use|try|now|ist|es|est|[-–—→]|[-=]>) )"
    rf"""["'`]?(?P<value>{WORD_LIST}){_LIST_ENDS}"""
)
_ENDS_THE_TOPIC = rf"{MARKER.pattern}|\n[^\n]*\w[^\n]*\n|\n[^\n]*\w"


class _Search(NamedTuple):
    text: str
    candidate: re.Pattern[str]
    judge: Judge

    def words(self, start: int, end: int) -> Iterator[int]:
        stretch = self.text[start - 1 : end + 60] if start else f" {self.text[: end + 60]}"
        words = (start + gap.start() for gap in self.candidate.finditer(stretch))
        return islice((word for word in words if word < end), _MOST_TRIES)

    def value(self, word: int) -> Span | None:
        return accepted_value(self.text, word, self.judge, "loose")


def read_nearby(rule: Rule, name: re.Match[str], judge: Judge) -> Iterator[Span]:
    text, (start, end) = name.string, name.span()
    candidate = regex(_CANDIDATE[rule.judge])
    if start > _BEHIND and not candidate.search(text, start - _BEHIND - 1, end + _AHEAD + 60):
        return  # as for nearly every name
    next_word = "".join(words_of(text[end : end + 16])[:1])
    if next_word in _NOT_THE_SECRET or not is_qualified(rule, text, start):
        return
    if prints_no_secret(line_before(text, start, 80)):
        return
    search = _Search(text, candidate, judge)
    yield from _before(search, start)
    is_plural, reach = name[0].endswith(("s", "S")), _AHEAD
    while span := _next_value(search, end, reach, is_plural=is_plural):
        yield span
        end, reach = span[1], _TO_THE_NEXT_OF_MANY if is_plural else _TO_ONE_MORE


def read_passphrase(rule: Rule, name: re.Match[str], judge: Judge) -> Iterator[Span]:
    """Unrelated words that the sentence, or the line below, gives as the password."""
    text, start = name.string, name.end()
    adjacent = regex(rf" (?P<value>{WORD_LIST}){_LIST_ENDS}").match(text, start)
    is_adjacent = adjacent and is_word_list(adjacent["value"])
    later = regex(_GIVEN_WORDS).finditer(text, start, start + _AHEAD + 100)
    for given in [adjacent] if adjacent and is_adjacent else later:
        between = text[start : given.start("value")]
        if len(between) > _BEHIND or regex(_ENDS_THE_TOPIC).search(between):
            return
        is_called_otherwise = _subject(between) & (OTHER_THINGS | _NOT_THE_SECRET)
        if not is_called_otherwise and is_word_list(given["value"]):
            yield given.span("value")


def _before(search: _Search, name: int) -> Iterator[Span]:
    """As in "I typed X as the password", on the name's line or at the end of the one above."""
    text = search.text
    for word in search.words(max(name - _BEHIND, 0), name):
        between, subject = text[word:name], _subject(text[max(word - 40, 0) : word])
        if MARKER.search(between) or subject & OTHER_THINGS or subject & _NOT_THE_SECRET:
            continue
        is_above = regex(_ENDS_THE_LINE_ABOVE).fullmatch(between)
        is_close = "\n" not in between or (is_above and "=" not in line_before(text, word))
        if is_close and (span := search.value(word)):
            yield span


def _next_value(search: _Search, cursor: int, reach: int, *, is_plural: bool) -> Span | None:
    for word in search.words(cursor, cursor + reach):
        between, lead = search.text[cursor:word], line_before(search.text, word, 60)
        if MARKER.search(between) or between.count("\n") > _MOST_LINES:
            break  # what the name spoke of has gone already, or is not there
        is_listed = is_plural and lead.lstrip().startswith(("- ", "* "))
        has_another_name = regex(_SETTING if "\n" in between else _NEXT_SETTING).search(lead)
        if (has_another_name and not is_listed) or _subject(lead) & OTHER_THINGS:
            continue
        if span := search.value(word):
            return span
    return None


def _subject(lead: str) -> set[str]:
    """The last words before a value, as "commit is"."""
    return set(words_of(lead)[-2:])
