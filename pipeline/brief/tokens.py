"""How many tokens a text will cost, erring high, without a tokenizer.

The costs are those of GPT-2's, which is as wasteful as any in use: text that fits by them fits
with any model. A newer one needs up to four times fewer for scripts other than Latin.
"""

import re
from bisect import bisect
from math import ceil

from pipeline.views.index.english import FUNCTION_WORDS

LETTERS_IN_ENGLISH, LETTERS_ELSEWHERE, LETTERS_IN_NOISE = 5, 2.4, 1.5  # for one token
MARGIN = 1.04

# Where each range of characters starts, and what one of them costs.
_STARTS, _COSTS = zip(
    (0x0080, 1.6),  # accented Latin
    (0x0370, 1.35),  # Greek and Cyrillic
    (0x0530, 2),
    (0x0800, 3),
    (0x2010, 1.5),  # dashes and quotation marks
    (0x2030, 3),
    (0x3000, 1.5),  # kana
    (0x3100, 2.4),  # Han
    (0xA000, 3),
    (0x10000, 4),
    strict=True,
)
_ONLY_ENGLISH = FUNCTION_WORDS - {"a", "i", "in", "is", "on", "no", "do", "to", "me", "so", "an"}


def estimate(text: str) -> int:
    return sum(_of_line(line) + 1 for line in text.split("\n"))


def _of_line(line: str) -> int:
    words = line.lower().split()
    is_english = 12 * sum(word in _ONLY_ENGLISH for word in words) >= len(words)
    # Paths and names in code are made of English words too.
    is_code = 3 * sum("/" in word or "_" in word for word in words) >= len(words)
    letters = LETTERS_IN_ENGLISH if is_english else 3.5 if is_code else LETTERS_ELSEWHERE
    total = 0.0
    for piece in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+| +|.", line):
        if not piece.isascii():
            total += _COSTS[bisect(_STARTS, ord(piece)) - 1]
        elif piece.isspace():
            total += len(piece) - 1
        elif piece.isdigit() or piece.isupper():
            total += ceil(len(piece) / 2)
        else:
            is_noise = len(piece) > 2 and 5 * sum(map(piece.count, "aeiouyAEIOU")) < len(piece)
            total += max(1, len(piece) / (LETTERS_IN_NOISE if is_noise else letters))
    return ceil(total * MARGIN)
