"""The words in a text that SQLite's tokenizer cannot see, spelled so that it can.

It takes `getUserById` and a whole Chinese sentence for one word each, and `C++` for `C`. The
index stores the extra spellings after the text, and a query is spelled by the same functions.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import filterfalse

# Thai, Lao, Burmese, Khmer, kana, Han and Hangul, where spaces do not set words apart.
_UNSPACED = (
    (0x0E00, 0x0EFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x3005, 0x3007),
    (0x3041, 0x30FF),
    (0x3400, 0x9FFF),
    (0xAC00, 0xD7A3),
    (0x20000, 0x323AF),
)
# Letters that people type without their stroke, and that Unicode does not take apart.
_PLAIN_LETTERS = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ё": "е"}
)
SYMBOL_NAME = r"(?a)\b([A-Za-z]+)(\+\+|#)(?![A-Za-z+#])"


def extra_spellings(text: str) -> str:
    chunks = text.split()
    mixed_case = " ".join(filterfalse(str.istitle, filterfalse(str.islower, chunks)))
    extras = [parts for name in re.findall(r"[A-Za-z0-9]+", mixed_case) if (parts := _parted(name))]
    if "++" in text or "#" in text:
        marked = " ".join(chunk for chunk in chunks if "++" in chunk or "#" in chunk)
        extras += (symbol_word(*found) for found in re.findall(SYMBOL_NAME, marked))
    if not text.isascii():
        for chunk in filterfalse(str.isascii, chunks):
            extras += _foreign_spellings(chunk)
    return " ".join(extras)


def name_parts(name: str) -> list[str]:
    """`parseHTTPHeader` gives `parse`, `HTTP` and `Header`."""
    return re.findall(r"[A-Z]{2,}s?(?![a-z])\d*|[A-Z]?[a-z]+\d*|[A-Z]\d*|\d+", name)


def symbol_word(name: str, symbol: str) -> str:
    return name.lower() + ("sharp" if symbol == "#" else "plusplus")


def folded(word: str) -> str:
    return word.casefold().translate(_PLAIN_LETTERS)


def is_unspaced(character: str) -> bool:
    code = ord(character)
    return code >= 0x0E00 and any(first <= code <= last for first, last in _UNSPACED)


def runs(text: str) -> list[str]:
    """The words of a text, parted also where an unspaced script begins or ends."""
    words: list[str] = re.findall(r"[^\W_]+", text)
    if all(max(word) < chr(_UNSPACED[0][0]) for word in words):
        return words
    scripts = "".join(f"{chr(first)}-{chr(last)}" for first, last in _UNSPACED)
    return [run for word in words for run in re.split(f"([{scripts}]+)", word) if run]


def pairs(run: str) -> list[str]:
    """Each character with the next, which stands in for words where nothing sets them apart."""
    return [run[start : start + 2] for start in range(len(run))]


@lru_cache(maxsize=10_000)
def _parted(name: str) -> str:
    parts = [] if name.islower() or name.isupper() else name_parts(name)
    return " ".join(parts) if len(parts) > 1 else ""


def _foreign_spellings(chunk: str) -> list[str]:
    seen = {word.lower() for word in re.findall(r"[^\W_]+", chunk)}
    extras = []
    for run in runs(unicodedata.normalize("NFKC", chunk)):
        if is_unspaced(run[0]):
            extras += pairs(run)
        elif folded(run) not in seen:
            extras.append(folded(run))
    return extras
