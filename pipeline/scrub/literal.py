"""Searches for literal text: hundreds of anchors in one pass, or a text that a person named."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby

Hit = tuple[int, int, int]  # which literal, its start and its end
Finder = Callable[[str], Iterable[Hit]]

_PIECE, _LONGEST_LITERAL = 1 << 18, 64


def finder(literals: Sequence[str]) -> Finder:
    """A search for lower-case literals that finds overlapping ones too, in order of their ends."""
    try:
        from ahocorasick_rs import AhoCorasick, Implementation
    except ImportError:  # it has no wheel for some systems
        return portable_finder(literals)
    automaton = AhoCorasick(literals, implementation=Implementation.DFA)
    return partial(automaton.find_matches_as_indexes, overlapping=True)


def portable_finder(literals: Sequence[str]) -> Finder:
    """The same search on `re`, several times slower."""
    starts = re.compile(f"(?=({trie(literals)}))")
    numbers = {literal: number for number, literal in enumerate(literals)}

    def hits(text: str) -> Iterator[Hit]:
        for match in starts.finditer(text):
            start, longest_end = match.span(1)
            for end in range(start + 1, longest_end + 1):
                if text[start:end] in numbers:
                    yield numbers[text[start:end]], start, end

    return lambda text: sorted(hits(text), key=lambda hit: (hit[2], hit[1]))


def hits_in(text: str, find: Finder) -> Iterable[Hit]:
    """In any letter case. A huge text is searched in pieces, so that it is never copied whole."""
    if len(text) <= _PIECE:
        return find(lowered(text))
    return (
        (literal, offset + start, offset + end)
        for offset in range(0, len(text), _PIECE)
        for literal, start, end in find(lowered(text[offset : offset + _PIECE + _LONGEST_LITERAL]))
        if start < _PIECE
    )


def lowered(text: str) -> str:
    """Unlike `str.lower`, this never changes the length. A lone surrogate becomes `?`."""
    return text.lower() if text.isascii() else text.encode(errors="replace").lower().decode()


def trie(literals: Iterable[str]) -> str:
    """A pattern for the longest of the literals, which `re` need not try one by one."""
    groups = groupby(sorted(literals, reverse=True), key=lambda literal: literal[:1])
    branches = [
        first and re.escape(first) + trie(literal[1:] for literal in group)
        for first, group in groups
    ]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


def pattern_for(text: str) -> str:
    """It matches however the text is wrapped, and whether or not its accents are composed."""
    forms = dict.fromkeys([text, *(unicodedata.normalize(form, text) for form in ("NFC", "NFD"))])
    return "|".join(r"\s+".join(map(re.escape, form.split())) for form in forms)
