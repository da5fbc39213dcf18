"""Secrets that are already known, and finding them again where nothing labels them."""

import binascii
import re
from base64 import b64encode
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from os.path import commonprefix

from pipeline.scrub.anchors import trie
from pipeline.scrub.model import regex
from pipeline.scrub.view import unboxed, unescaped
from pipeline.scrub.words import MARKER, ODD_SPOT, is_generated, is_mixed, is_unguessable, words_of

_SHORTEST, _LONGEST = 6, 4000
_UNMISTAKABLE = 16  # a value this long is removed even from inside a word
_ESCAPE_BEFORE = r"(?:\\[nrt]|%[0-9A-F]{2}|\[[0-9;]*m)\Z"
_BASE64_RUN = r"[A-Za-z0-9+/]*"
_URL_SAFE = str.maketrans("+/", "-_")
# A value's own punctuation cannot be told from that around it, so a word is cut in several ways.
_CUTS = (
    r"""[^"'`*(\[<].*[^"'`*)\]>.,;:?]""",
    r"""[^"'`()\[\]<>,;:=]+=*(?<!\.)""",
    r"[\w+/.~-]*[\w+/~-]=*",
    r"[\w+/-]+",
    r"[\w-]+",
    r"[A-Za-z0-9]+",
)


class Known:
    """The distinctive values that were found, with their kinds. They are kept in memory only."""

    def __init__(self) -> None:
        self.kinds: dict[str, str] = {}
        self._encoded: dict[str, str] = {}  # what a value leaves in base64, and its kind
        self._sorted: list[str] = []
        self._head: re.Pattern[str] | None = None

    def learn(self, found: Iterable[tuple[str, str]]) -> bool:
        """Take values with their kinds, and say if any was new."""
        count = len(self.kinds)
        for written, kind in found:
            plain = unescaped(written)
            for value in (written, plain.text) if plain else (written,):
                if value not in self.kinds and _is_distinctive(value):
                    self.kinds[value] = kind
                    self._encoded.update(dict.fromkeys(_in_base64(value), kind))
        if len(self.kinds) == count:
            return False
        self._sorted = sorted({*self.kinds, *self._encoded})
        self._head = re.compile(trie({value[:_SHORTEST] for value in self._sorted}))
        return True

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """The start, end and kind of each, also where it is escaped, encoded or wrapped."""
        if not self._head:
            return
        yield from self._as_written(text)
        for view in filter(None, (unescaped(text), unboxed(text))):
            for start, end, kind in self._as_written(view.text):
                yield from ((*span, kind) for span in view.originals(start, end))

    def _as_written(self, text: str) -> Iterator[tuple[int, int, str]]:
        position = 0
        while self._head and (head := self._head.search(text, position)):
            start = head.start()
            value = self._longest_start_of(text[start : start + _LONGEST])
            end, position = start + len(value), start + 1
            if value in self.kinds:
                if len(value) >= _UNMISTAKABLE or _stands_alone(text, start, end):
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


def bare_words(texts: Iterable[str]) -> set[str]:
    """The words and parts of words that are odd enough to be a secret, decoded ones too."""
    words = {word for text in texts for word in _unwrapped(text).split() if len(word) >= 8}
    odd = set(filter(regex(ODD_SPOT).search, words))
    odd.update([view.text for view in map(unescaped, odd) if view])
    parts = _parts(odd)
    return parts | _parts(word for part in parts for word in _from_base64(part).split())


def recognised(texts: Iterable[str], is_known: Callable[[str], bool]) -> list[str]:
    """The bare words that are too random to guess, and that the caller knows for secrets."""
    return [word for word in bare_words(texts) if is_unguessable(word) and is_known(word)]


def _unwrapped(text: str) -> str:
    return f"{text} {view.text}" if (view := unboxed(text)) else text


def _parts(words: Iterable[str]) -> set[str]:
    lines = [word for word in words if len(word) <= _LONGEST]
    parts = {part for cut in _CUTS for line in lines for part in regex(cut).findall(line)}
    return {part for part in (*parts, *lines) if len(part) >= 8 and regex(ODD_SPOT).search(part)}


def _from_base64(word: str) -> str:
    """The text that the word encodes, if it is one."""
    if len(word) < 16 or not regex(r"[\w+/-]+=*").fullmatch(word):
        return ""
    try:
        return binascii.a2b_base64(word.replace("-", "+").replace("_", "/") + "==").decode("ascii")
    except ValueError:
        return ""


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


def _stands_alone(text: str, start: int, end: int) -> bool:
    def is_letter(character: str) -> bool:
        return character.isascii() and character.isalnum()

    before = text[max(start - 12, 0) : start]
    is_glued = is_letter(before[-1:]) and not regex(_ESCAPE_BEFORE).search(before)
    return not is_glued and not is_letter(text[end : end + 1])
