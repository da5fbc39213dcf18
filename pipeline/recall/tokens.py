"""How many tokens a text will cost, erring high, without a tokenizer."""

import re
from math import ceil

from pipeline.recall.english import FUNCTION_WORDS


def estimate(text: str) -> int:
    return sum(_of_line(line) + 1 for line in text.split("\n"))


def _of_line(line: str) -> int:
    words = line.lower().split()
    is_english = 8 * sum(word in _TELLING for word in words) >= len(words)
    letters_a_token = 5.5 if is_english else 3
    total = 0.0
    for piece in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+| +|.", line):
        if not piece.isascii():
            total += _BY_BYTES[len(piece.encode(errors="replace"))]
        elif piece.isspace():
            total += len(piece) - 1
        elif piece.isdigit() or piece.isupper():
            total += ceil(len(piece) / 2)
        else:
            total += max(1, len(piece) / letters_a_token)
    return ceil(total)


_BY_BYTES = (0, 1, 1.4, 2.6, 4)
_TELLING = FUNCTION_WORDS - {"a", "i", "in", "is", "on", "no", "do", "to", "me", "so", "an", "was"}
