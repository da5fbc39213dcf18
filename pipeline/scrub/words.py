"""Telling words from generated text."""

import binascii
import re
from functools import lru_cache
from itertools import pairwise
from operator import add
from string import ascii_letters, digits, whitespace

from pipeline.model.session import ERASED, PRIVATE, REDACTED

MARKER = re.compile("|".join(map(re.escape, (REDACTED, PRIVATE, ERASED))))

# A text's shape has `a` for a letter, `0` for a digit or symbol, a space for a gap, and `.` else.
_ODD_SPOT = re.compile(rb"0(?:(?<=a0)(?:[a0]|(?<=a{7}0))|(?<=a\.0)00)[^ ]*")
_MANY_LETTERS = b"a" * 16
_PIECE = 1 << 18
_SHAPES = {ord("a"): ascii_letters, ord("0"): f"{digits}!#$%&@^+", ord(" "): whitespace}
_SHAPE = bytes(
    next((shape for shape, members in _SHAPES.items() if chr(code) in members), ord("."))
    for code in range(256)
)

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LONG_WORD = re.compile(r"[A-Z]?[a-z]{4,}")
_UNLIKE_A_NAME = re.compile(
    r"[0-9A-Z!#$%&*@^+](?:"  # each way starts at one of these, which lets `re` skip the rest
    r"(?<=[0-9])(?:[A-Za-z]+[0-9]|[A-Za-z]{2}|[!*]|(?<=[a-z]{3}.)[0-9]|(?<=[A-Z]{4}.)[0-9]"
    r"|(?<=[a-z][_*-].)[0-9]{2}|(?<=[a-z]{5}.)(?![/_]))"
    r"|(?<=[A-Z])(?:[a-z]{1,2}[A-Z]+[a-z]{1,2}[A-Z]|[A-Z]*[a-z][A-Z]{2}|[0-9][A-Za-z]|[A-Z]{15})"
    r"|(?<=[!#$%&*@^+])(?<=\w.)\w)"
)
_BASE64 = re.compile(r"[A-Za-z0-9_+/-]+=*")
_RUN = re.compile(r"[A-Za-z0-9]+")
_CAMEL_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]")
_NUMBER = re.compile(r"v?[0-9:.,/TZ+-]+")
_SYMBOL = re.compile(r"[!#$%&*+=?@^~|;<>]")
_TERM = re.compile(
    r"(?i)(?:sha|md|aes|rsa|base|utf|u?int|float|[uif]|hs|rs|es|ed|x|argon|pbkdf|oauth|python|ipv"
    r"|http|tls|ssl|pkcs|rfc|iso|v|sqlite|bytes|win|auth|gpt|step|line)[-_]?[0-9.]+(?:id|_t)?"
    r"|[0-9.]+[-+]?(?:[kmg]i?b?|m?s|min|[hdx]|bits?|bytes?|chars?|digits?|characters?|days?|st|nd"
    r"|rd|th)(?:-\w+)?|1password"
    r"|(?:windows|ubuntu|debian|fedora|centos|rhel|macos|ios|iphone|ipad|android|pixel|galaxy|chrome"
    r"|firefox|safari|node|java|jdk|php|angular|react|vue|dotnet|office|bcrypt)[0-9]{1,2}"
    r"|[a-z0-9-]+-(?:128|256|384|512)|[a-z]+[0-9]+-[a-z]+ed|[23m]fa"
)

# Each letter, then the letters that often follow it in English and in the names of code.
_FOLLOWERS = (
    "abcdfgiklmnprstuvwxy baeijlorsuy cacehikloprstuy dabdegilorsuy eabcdefgilmnpqrstvwxy "
    "faefilortuy gaeghilnorsu haeiortuy iabcdefgklmnoprstvxz jaeosu kaeins labdefilostuvy "
    "mabeilmopsuy nacdefgiklnopstuvy oabcdfgijklmnoprstuvwxy paehiloprstuy qlu "
    "rabcdefgiklmnorstuvy sacehiklmopqstuwy tacehilmoprstuwy uabcdefgilmnprst vaeio "
    "waehinors xaceipt yeimnopst zaeio"
)
_USUAL_PAIRS = frozenset(row[0] + letter for row in _FOLLOWERS.split() for letter in row[1:])


def words_of(name: str) -> list[str]:
    """`dbPassword`, `DB_PASSWORD` and `db password` have the same words."""
    return [word.lower() for word in _WORD.findall(name)]


def odd_words(text: str) -> list[tuple[int, int]]:
    """The start and end of each long word that has what nearly every secret has, and few names do.

    That is digits or symbols among letters, or very many letters. A pattern takes ten times as long
    to find them in the text itself as in its shape.
    """
    if len(text) < 8:
        return []
    # An admission asks about each text up to three times.
    return _odd_words(text) if len(text) < _PIECE // 64 else _odd_words.__wrapped__(text)


@lru_cache(maxsize=4096)
def _odd_words(text: str) -> list[tuple[int, int]]:
    shape = bytearray()
    for at in range(0, len(text), _PIECE):  # a huge text is copied only once
        shape += text[at : at + _PIECE].encode("ascii", "replace").translate(_SHAPE)
    spots, end = [spot.span() for spot in _ODD_SPOT.finditer(shape)], 0
    while (start := shape.find(_MANY_LETTERS, end)) >= 0:
        end = shape.find(b" ", start) % (len(shape) + 1)  # the end of the text, if there is no gap
        spots.append((start, end))
    if not spots:
        return []
    words = sorted({(shape.rfind(b" ", 0, start) + 1, end) for start, end in spots})
    return [(a, b) for a, b in words if b - a >= 8 and _UNLIKE_A_NAME.search(text, a, b)]


def is_random(text: str) -> bool:
    """Whether neighbouring characters look drawn by lot. That alone never makes a secret."""
    odd = total = 0.0
    for run in _RUN.findall(text[:120]):
        total += len(run) - 1
        for pair in map(add, run, run[1:]):
            if pair in _USUAL_PAIRS:
                continue
            if pair.isdigit():
                odd, total = odd + 0.25, total - 0.5
            elif pair[0].islower() and pair[1].isupper():
                odd += 0.8
            else:
                odd += pair.lower() not in _USUAL_PAIRS
    return total >= 4 and odd >= total * (0.3 if total >= 15 else 0.4)


def is_generated(text: str) -> bool:
    """Whether the text is long and random enough to be no abbreviation, date or version."""
    if len(text) < (8 if len(longest_run(text)) >= 6 else 12) or _NUMBER.fullmatch(text):
        return False
    # In camel case, few words have only one or two letters.
    scraps = sum(len(word) <= 2 for word in _CAMEL_WORD.findall(text))
    return is_random(text) or (not text.isupper() and text.isalnum() and scraps > len(text) / 2.5)


def is_drawn(text: str) -> bool:
    """Stricter than `is_random`, which a name such as `Ed25519PublicKey` can pass."""
    words = _WORD.findall(text)
    readable = sum(len(word) for word in words if _is_readable(word))
    scraps = sum(len(word) <= 2 for word in words)
    return is_random(text) and (readable < len(text) / 4 or scraps > max(4, len(text) / 6))


def is_unguessable(text: str) -> bool:
    """Whether the text holds about 64 bits of chance, so that its digest gives nothing away."""
    if len(text) < 11 or " " in text or not odd_words(text):
        return False
    drawn = "".join(_RUN.findall(_LONG_WORD.sub(_unless_readable, text[:200])))
    symbols = len(_SYMBOL.findall(text))
    is_hex = not drawn.lower().strip("0123456789abcdef")
    bits_each = 4 if is_hex else 5 if drawn.islower() or drawn.isupper() else 6
    by_chance = len(re.sub("[0-9]{4,}", "000", drawn) if not is_hex else drawn) + symbols
    return by_chance * bits_each >= 64 and len(set(drawn)) >= 8 and is_random(text)


def is_name(text: str) -> bool:
    """A quick test for words with small numbers, which most paths and names in code are."""
    return not _UNLIKE_A_NAME.search(text)


def is_mixed(text: str) -> bool:
    """Whether letters come with digits or symbols, as in `hunter2` but not in `sha256`."""
    has_letter = any(map(str.isalpha, text))
    has_more = any(map(str.isdigit, text)) or _SYMBOL.search(text.rstrip("!?")) is not None
    return has_letter and has_more and not _TERM.fullmatch(text)


def from_base64(word: str) -> str:
    """The text that the word encodes, if it is one."""
    if len(word) < 16 or not _BASE64.fullmatch(word):
        return ""
    try:
        return binascii.a2b_base64(word.replace("-", "+").replace("_", "/") + "==").decode("ascii")
    except ValueError:
        return ""


def longest_run(text: str) -> str:
    """The longest stretch of letters and digits."""
    return max(_RUN.findall(text), key=len, default="")


def _unless_readable(word: re.Match[str]) -> str:
    return "" if _is_readable(word[0]) else word[0]


def _is_readable(word: str) -> bool:
    pairs = map("".join, pairwise(word.lower()))
    return len(word) > 3 and not word.isupper() and _USUAL_PAIRS.issuperset(pairs)
