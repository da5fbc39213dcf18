"""Finding a secret again where it stands bare, as when the assistant quotes it back."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from os.path import commonprefix

from pipeline.scrub.anchors import trie
from pipeline.scrub.words import MARKER, is_generated, is_mixed, words_of

_SHORTEST, _LONGEST = 6, 4000
_UNMISTAKABLE = 16  # a value this long is removed even from inside a word
_ESCAPE_BEFORE = re.compile(r"(?:\\[nrt]|%[0-9A-F]{2}|\[[0-9;]*m)\Z")


class Repeats:
    """The distinctive values that were found. They are kept in memory only."""

    def __init__(self) -> None:
        self._kinds: dict[str, str] = {}
        self._values: list[str] = []
        self._head: re.Pattern[str] | None = None

    def learn(self, found: Iterable[tuple[str, str]]) -> bool:
        """Take values with their kinds, and say if any was new."""
        for value, kind in found:
            if value not in self._kinds and _is_distinctive(value):
                self._kinds[value] = kind
        if len(self._kinds) == len(self._values):
            return False
        self._values = sorted(self._kinds)
        self._head = re.compile(trie({value[:_SHORTEST] for value in self._values}))
        return True

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        position = 0
        while self._head and (head := self._head.search(text, position)):
            start = head.start()
            value = self._longest_start_of(text[start : start + _LONGEST])
            end = start + len(value)
            if value and (len(value) >= _UNMISTAKABLE or _stands_alone(text, start, end)):
                yield start, end, self._kinds[value]
                position = end
            else:
                position = start + 1

    def _longest_start_of(self, text: str) -> str:
        while len(text) >= _SHORTEST and (index := bisect_right(self._values, text)):
            nearest = self._values[index - 1]
            if text.startswith(nearest):
                return nearest
            text = commonprefix([nearest, text])  # noqa: RUF071 (these are not paths)
        return ""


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
    is_glued = is_letter(before[-1:]) and not _ESCAPE_BEFORE.search(before)
    return not is_glued and not is_letter(text[end : end + 1])
