"""Telling words from generated text."""

import re
from itertools import pairwise

from pipeline.model.session import ERASED, PRIVATE, REDACTED

MARKER = re.compile("|".join(map(re.escape, (REDACTED, PRIVATE, ERASED))))

# What nearly every generated text has, and few words do.
ODD_SPOT = r"[0-9]|[A-Z](?:[a-z][A-Z]|(?<=[a-z].)[A-Z])|[a-z]{20}|[A-Z]{20}"

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LONG_WORD = re.compile(r"[A-Z]?[a-z]{4,}")
_RUN = re.compile(r"[A-Za-z0-9]+")
_CAMEL_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]")
_NUMBER = re.compile(r"v?[0-9:.,/TZ+-]+")
_SYMBOL = re.compile(r"[!#$%&*+=?@^~|;<>]")
_TERM = re.compile(
    r"(?i)(?:sha|md|aes|rsa|base|utf|u?int|float|[uif]|hs|rs|es|ed|x|argon|pbkdf|oauth|python|ipv"
    r"|http|tls|ssl|pkcs|rfc|iso|v|sqlite|bytes|win|auth|gpt|step|line)[-_]?[0-9.]+(?:id|_t)?"
    r"|[0-9.]+[-+]?(?:[kmg]i?b?|m?s|min|[hdx]|bits?|bytes?|chars?|digits?|characters?|days?|st|nd"
    r"|rd|th)(?:-\w+)?|1password|[a-z0-9-]+-(?:128|256|384|512)|[a-z]+[0-9]+-[a-z]+ed|[23m]fa"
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


def is_random(text: str) -> bool:
    """Whether neighbouring characters look drawn by lot. That alone never makes a secret."""
    odd = total = 0.0
    for run in _RUN.findall(text[:120]):
        for first, second in pairwise(run):
            if first.isdigit() and second.isdigit():
                odd, total = odd + 0.25, total + 0.5
                continue
            total += 1
            if first.islower() and second.isupper():
                odd += 0.8
            else:
                odd += (first + second).lower() not in _USUAL_PAIRS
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
    if len(text) < 11 or " " in text or not re.search(ODD_SPOT, text) or _NUMBER.fullmatch(text):
        return False
    drawn = "".join(_RUN.findall(_LONG_WORD.sub(_unless_readable, text[:200])))
    symbols = len(_SYMBOL.findall(text))
    is_hex = not drawn.lower().strip("0123456789abcdef")
    bits_each = 4 if is_hex else 5 if drawn.islower() or drawn.isupper() else 6
    by_chance = len(re.sub("[0-9]{4,}", "000", drawn) if not is_hex else drawn) + symbols
    return by_chance * bits_each >= 64 and len(set(drawn)) >= 8 and is_random(text)


def is_mixed(text: str) -> bool:
    """Whether letters come with digits or symbols, as in `hunter2` but not in `sha256`."""
    has_letter = any(map(str.isalpha, text))
    has_more = any(map(str.isdigit, text)) or _SYMBOL.search(text.rstrip("!?")) is not None
    return has_letter and has_more and not _TERM.fullmatch(text)


def longest_run(text: str) -> str:
    """The longest stretch of letters and digits."""
    return max(_RUN.findall(text), key=len, default="")


def _unless_readable(word: re.Match[str]) -> str:
    return "" if _is_readable(word[0]) else word[0]


def _is_readable(word: str) -> bool:
    pairs = map("".join, pairwise(word.lower()))
    return len(word) > 3 and not word.isupper() and _USUAL_PAIRS.issuperset(pairs)
