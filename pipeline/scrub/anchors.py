"""Finding hundreds of literals in one quick pass."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

_COMMONEST_FIRST = " etaoinsrlcdhupmfg.-yb/w:v_k"


class Anchors:
    """Finds literals, ignoring the case of ASCII letters.

    `re` skips quickly over characters that start no alternative, and is slow at the others. So the
    search is for each literal's tail, from its rarest character on, and then looks behind.
    """

    def __init__(self, literals: Iterable[str]) -> None:
        tails = {literal: _tail(literal) for literal in literals}
        self._literals_by_tail: dict[str, list[tuple[int, str]]] = {}
        for literal, tail in tails.items():
            self._literals_by_tail.setdefault(tail, []).append((len(literal) - len(tail), literal))
        self._search = re.compile(
            trie((tail, f"(?<={re.escape(literal)})") for literal, tail in tails.items())
        ).search

    def find(self, text: str) -> Iterator[tuple[int, str]]:
        """Each literal's position, overlapping ones too."""
        lowered, position = lower(text), 0
        while match := self._search(lowered, position):
            start, longest = match.start(), match[0]
            for length in range(1, len(longest) + 1):
                for offset, literal in self._literals_by_tail.get(longest[:length], ()):
                    if offset <= start and lowered.startswith(literal, start - offset):
                        yield start - offset, literal
            position = start + 1


def lower(text: str) -> str:
    """Unlike `str.lower`, this never changes the length."""
    return text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")


def trie(entries: Iterable[tuple[str, str]]) -> str:
    """A pattern for the longest of some literals, each given with a pattern that must follow."""
    branches = []
    for first, group in groupby(sorted(entries, reverse=True), key=lambda entry: entry[0][:1]):
        rests = [(literal[1:], suffix) for literal, suffix in group]
        branches += [re.escape(first) + trie(rests)] if first else [suffix for _, suffix in rests]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


def _tail(literal: str) -> str:
    def rarity(index: int) -> int:
        return _COMMONEST_FIRST.find(literal[index]) % (len(_COMMONEST_FIRST) + 1)

    return literal[max(range(max(len(literal) - 1, 1)), key=rarity) :]
