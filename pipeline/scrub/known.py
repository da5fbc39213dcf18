"""Secrets that are already known, and finding them again where nothing labels them."""

from base64 import b64encode
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from os.path import commonprefix
from typing import NamedTuple

from pipeline.scrub.literal import Finder, finder, hits_in, lowered
from pipeline.scrub.model import regex
from pipeline.scrub.readings import unboxed, unescaped
from pipeline.scrub.words import (
    MARKER,
    from_base64,
    is_generated,
    is_mixed,
    is_name,
    is_unguessable,
    longest_run,
    odd_words,
    words_of,
)

_SHORTEST, _LONGEST = 6, 4000
_HEAD = 12  # characters of each value, which are searched for
_UNMISTAKABLE = 16  # a value this long is removed even from inside a word
_ESCAPE_BEFORE = r"(?:\\[nrt]|%[0-9A-F]{2}|\[[0-9;]*m)\Z"
_TERM = r"[A-Z][A-Za-z]+[0-9]{1,2}[a-z]?|[a-z]+(?:[ -][a-z]+)+"
# A further word, unless it starts a new clause or says how the password fared.
_SENTENCE_GOES_ON = (
    r" (?!(?:and|but|for|if|on|or|please|pls|then|thanks|is|was|should)\b|work|fail|do|did|isn)"
    r"[a-z]+\b(?![:=])"
)
_SET_APART = r"""(?:[="'`]|\b(?:is|was|to) | -[\w-]+ ?)\Z"""
_USED_AS_A_VALUE = r"""(?:[="'`]| -p ?|\b[Tt]r(?:y|ied) )\Z"""
_BASE64_RUN = r"[A-Za-z0-9+/]*"
_URL_SAFE = str.maketrans("+/", "-_")
# A value's own punctuation cannot be told from that around it, so a word is cut in several ways.
_CUTS = (
    r"""[^\s"'`*(\[<].*[^\s"'`*)\]>.,;:?]""",
    r"""[^\s"'`()\[\]<>,;:=]+=*(?<!\.)""",
    r"[\w+/.~-]{7,}[\w+/~-]=*",
    r"[\w+/-]{8,}",
    r"[\w-]{8,}",
    r"[A-Za-z0-9]{8,}",
)


class Lesson(NamedTuple):
    value: str
    kind: str
    is_doubtful: bool = False  # then it goes elsewhere only where it is used as a value


class Known:
    """The distinctive values that were found, with their kinds. They are kept in memory only."""

    def __init__(self) -> None:
        self.kinds: dict[str, str] = {}
        self.certain: set[str] = set()  # those that were found beyond doubt at least once
        self._encoded: dict[str, str] = {}  # what a value leaves in base64, and its kind
        self._sorted: list[str] = []
        self._heads: Finder | None = None

    def learn(self, lessons: Iterable[Lesson]) -> bool:
        """Take the values that are distinctive, and say if any was new."""
        before = len(self.kinds), len(self.certain)
        for written, kind, is_doubtful in lessons:
            plain = unescaped(written)
            for value in (written, plain.text) if plain else (written,):
                if value not in self.certain and _is_distinctive(value):
                    self.kinds.setdefault(value, kind)
                    self._encoded.update(dict.fromkeys(_in_base64(value), kind))
                    self.certain.update(() if is_doubtful else (value,))
        if (len(self.kinds), len(self.certain)) == before:
            return False
        self._sorted = sorted({*self.kinds, *self._encoded})
        self._heads = finder(list({lowered(value[:_HEAD]) for value in self._sorted}))
        return True

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """The start, end and kind of each, also where it is escaped, encoded or wrapped."""
        if not self._heads:
            return
        yield from self._as_written(text)
        for reading in filter(None, (unescaped(text), unboxed(text))):
            for start, end, kind in self._as_written(reading.text):
                yield from ((*span, kind) for span in reading.originals(start, end))

    def _as_written(self, text: str) -> Iterator[tuple[int, int, str]]:
        position, hits = 0, hits_in(text, self._heads) if self._heads else ()
        for start in sorted(start for _, start, _ in hits):
            if start < position:
                continue
            value = self._longest_start_of(text[start : start + _LONGEST])
            end, position = start + len(value), start + 1
            if value in self.kinds:
                is_whole = len(value) >= _UNMISTAKABLE or _stands_alone(text, start, end)
                if is_whole and (value in self.certain or _is_used_as_a_value(text, start)):
                    yield start, end, self.kinds[value]
                    position = end
            elif value:
                start, position = _base64_around(text, start, end)
                yield start, position, self._encoded[value]

    def _longest_start_of(self, text: str) -> str:
        while len(text) >= _SHORTEST and (index := bisect_right(self._sorted, text)):
            nearest = self._sorted[index - 1]
            if text.startswith(nearest):
                return nearest
            text = commonprefix([nearest, text])  # noqa: RUF071 (these are not paths)
        return ""


def may_be_a_term(text: str, start: int, end: int) -> bool:
    """Whether a find may be a word of its sentence, as in "Reset password: Fedora40 only"."""
    is_set_apart = regex(_SET_APART).search(text, max(start - 20, 0), start)
    goes_on = regex(_SENTENCE_GOES_ON).match(text, end)
    return bool(goes_on and not is_set_apart and regex(_TERM).fullmatch(text, start, end))


def bare_words(texts: Iterable[str]) -> set[str]:
    """The words and parts of words that are odd enough to be a secret, decoded ones too."""
    readings = (each for text in texts for each in (text, *_unwrapped(text)))
    odd = {text[start:end] for text in readings for start, end in odd_words(text)}
    odd.update([reading.text for reading in map(unescaped, odd) if reading])
    parts = _parts(odd)
    return parts | _parts(word for part in parts for word in from_base64(part).split())


def recognised(texts: Iterable[str], is_known: Callable[[str], bool]) -> list[str]:
    """The bare words that are too random to guess, and that the caller knows for secrets."""
    return [word for word in bare_words(texts) if is_unguessable(word) and is_known(word)]


def _unwrapped(text: str) -> list[str]:
    return [reading.text] if (reading := unboxed(text)) else []


def _parts(words: Iterable[str]) -> set[str]:
    whole = [word for word in words if len(word) <= _LONGEST and not is_name(word)]
    lines = "\n".join(whole)
    parts = {part for cut in _CUTS for part in regex(cut).findall(lines) if len(part) >= 8}
    return {part for part in parts if not is_name(part)}.union(whole)


def traces(value: str) -> list[str]:
    """One of these stands in each text that holds the value."""
    return [longest_run(value), *_in_base64(value)]


def _in_base64(value: str) -> Iterator[str]:
    """For each of three alignments, the characters that depend on the value alone."""
    content = value.encode(errors="replace")[: _LONGEST // 2]
    for offset, first in enumerate((0, 2, 3)):
        encoded = b64encode(bytes(offset) + content).decode()
        core = encoded[first : (offset + len(content)) * 4 // 3]
        yield from (core, core.translate(_URL_SAFE))


def _base64_around(text: str, start: int, end: int) -> tuple[int, int]:
    """The whole run, since the characters on either side hold bits of the value."""
    before = regex(_BASE64_RUN).findall(text[max(start - _LONGEST, 0) : start][::-1])[0]
    after = regex(rf"{_BASE64_RUN}=*").match(text, end)
    return start - len(before), after.end() if after else end


def _is_distinctive(value: str) -> bool:
    """`postgres` may be a password, but removing that word everywhere would ruin the chat."""
    if not _SHORTEST <= len(value) <= _LONGEST or len(set(value)) < 4 or MARKER.search(value):
        return False
    if value.isdigit():
        return len(value) >= 8
    is_phrase = len(value) >= _UNMISTAKABLE and (len(words_of(value)) >= 3 or value.isalpha())
    return is_phrase or is_mixed(value) or is_generated(value)


def _is_used_as_a_value(text: str, start: int) -> bool:
    return bool(regex(_USED_AS_A_VALUE).search(text, max(start - 8, 0), start))


def _stands_alone(text: str, start: int, end: int) -> bool:
    def is_letter(character: str) -> bool:
        return character.isascii() and character.isalnum()

    before = text[max(start - 12, 0) : start]
    is_glued = is_letter(before[-1:]) and not regex(_ESCAPE_BEFORE).search(before)
    return not is_glued and not is_letter(text[end : end + 1])
