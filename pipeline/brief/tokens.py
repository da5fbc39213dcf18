"""How many tokens a text will cost, erring a little high, without a tokenizer.

The costs are those of `o200k_base`, OpenAI's tokenizer since GPT-4o.
"""

import re
from bisect import bisect
from math import ceil

from pipeline.views.index.english import FUNCTION_WORDS

LETTERS_IN_ENGLISH, LETTERS_ELSEWHERE, LETTERS_IN_NOISE = 7.5, 3.9, 1.8  # for one token

# Where each range of characters starts, and what one of them costs.
_STARTS, _COSTS = zip(
    (0x0080, 0.7),  # accented Latin
    (0x0370, 0.44),  # Greek
    (0x0400, 0.36),  # Cyrillic
    (0x0530, 0.5),  # Hebrew, Arabic, the scripts of India, and Thai
    (0x0E80, 2),
    (0x10A0, 0.45),  # Georgian
    (0x1100, 2),
    (0x1E00, 0),  # Vietnamese, where the letters around it have paid
    (0x2000, 1),  # dashes and quotation marks
    (0x2030, 2),
    (0x3000, 0.75),  # kana
    (0x3100, 0.9),  # Han and Hangul
    (0xD800, 2.5),
    strict=True,
)
_ONLY_ENGLISH = FUNCTION_WORDS - {"a", "i", "in", "is", "on", "no", "do", "to", "me", "so", "an"}
_VOWELS = frozenset("aeiouyAEIOU")
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+| (?=[0-9])|[0-9]{1,3}| {2,3}|[!-/:-@\[-`{-~]{1,2}|[^ ]"


def estimate(text: str) -> int:
    return sum(_of_line(line) + 1 for line in text.split("\n"))


def _of_line(line: str) -> int:
    words = line.lower().split()
    is_english = 16 * sum(map(_ONLY_ENGLISH.__contains__, words)) >= len(words)
    # Paths and names in code are made of English words too.
    is_code = 4 * sum("/" in word or "_" in word for word in words) >= len(words)
    letters = LETTERS_IN_ENGLISH if is_english or is_code else LETTERS_ELSEWHERE
    pieces = re.findall(_PIECE, line)
    dearer = [piece for piece in pieces if len(piece) > 3 or piece > "~"]
    total = float(len(pieces) - len(dearer))
    for piece in dearer:
        if not piece.isascii():
            total += _COSTS[bisect(_STARTS, ord(piece)) - 1]
        elif piece.isupper():
            total += len(piece) / 3
        else:
            is_noise = _VOWELS.isdisjoint(piece[:6])
            total += max(1, len(piece) / (LETTERS_IN_NOISE if is_noise else letters))
    return ceil(total)
