"""The words of a text that look like a secret, whatever stands around them."""

from collections.abc import Iterator
from typing import Literal

from pipeline.scrub.lookalikes import is_public, is_reference
from pipeline.scrub.model import Value, regex
from pipeline.scrub.prose import looks_like_a_password
from pipeline.scrub.words import from_base64, is_drawn, is_random, longest_run, odd_words

Looks = Literal[
    "generated",  # long and random in both letter cases: few things but secrets and ids are
    "hash",  # long and random in one case, as hashes, ids and many keys are
    "password",  # letters, digits and symbols, mixed as no name in code is
    "numbered",  # `Harbour2024`: a password, or the name of anything
]

_LONGEST_WORD = 2000

_PIECE = (
    r"(?:(?:[A-Za-z_.-]{1,60}|[a-z0-9_.-]{1,60}|[A-Z0-9_.-]{1,60})=(?=[^\s=])){0,3}"
    r"(?:\*\*)?(?P<value>[\w!#$%&*+?@^~./-][\w!#$%&*+?@^~./=-]{7,})"
)
_TRAILING = r"(?:&(?:quot|amp|lt|gt|apos|(?:[a-z_]+|\w+-[\w-]+)=.*)|\*\*|(?<==)%)$"
_TOKEN = r"[\w+/-][\w+/.~#-]{15,}=*"
_COMMONPLACE = r".{0,7}|[0-9a-f.]{1,15}|[\w.~/-]*(?:/[a-z]{3,}[/.-][\w./-]*|\.[a-z]{1,4})"
_PATH = r"/[a-z]{3,}[/.]|^[a-z]{3,}/|\.[a-z]{1,4}$"
_GROUPED = r"(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})|[A-Z0-9]{4,6}(?:-[A-Z0-9]{4,6}){2,}"
_NUMBERED = r"[A-Za-z][a-z]{2,}(?:[_-]?[A-Z][a-z]{2,}|[a-z]{5})[0-9]{1,4}"
# Numbered things, tests, classes of characters and arithmetic.
_COUNTED = (
    r"(?i:error|issue|bug|build|ticket|pr)#?[0-9]+|Test[A-Z]\w+|.*(?:A-Z|a-z|0-9).*"
    r"|(?:[0-9]+[*+])?[a-z][A-Za-z_]*(?:[*+%^](?:[0-9]{1,2}|1000?|128|256|512|1024))+"
)


def candidates(text: str) -> Iterator[tuple[int, int, Looks]]:
    """The start, end and looks of each, without the names and punctuation that cling to it."""
    for start, end in odd_words(text):
        if end - start <= _LONGEST_WORD:
            for piece in regex(_PIECE).finditer(text, start, end):
                word = regex(_TRAILING).sub("", piece["value"].rstrip(".?"), count=1)
                if looks := _looks(word):
                    yield piece.start("value"), piece.start("value") + len(word), looks


def _looks(word: str) -> Looks | None:
    if regex(_COMMONPLACE).fullmatch(word):
        return None
    if regex(_GROUPED).fullmatch(word):
        return "hash" if is_random(word) else None
    run = longest_run(word)
    is_token = len(run) >= 8 and regex(_TOKEN).fullmatch(word) and not regex(_PATH).search(word)
    if is_token and is_random(run) and is_drawn(word):
        return _looks_of_a_token(word, run)
    return _looks_of_a_password(word)


def _looks_of_a_token(word: str, run: str) -> Looks | None:
    if is_public(word) or is_reference(word) or " " in from_base64(word):
        return None
    cased = run if len(run) >= 20 else word  # a short run may have one case by chance
    if cased in (cased.lower(), cased.upper()):
        return "hash" if len(run) >= 16 else None
    return "generated"


def _looks_of_a_password(word: str) -> Looks | None:
    plain = word.replace("-", "").replace("_", "").replace("=", "+")
    is_numbered = regex(_NUMBERED).fullmatch(word)
    if not is_numbered and not looks_like_a_password(Value(plain, quote='"')):
        return None
    if regex(_COUNTED).fullmatch(word) or is_reference(word):
        return None
    if regex(r"[!#$%&*?@^+]").search(plain):
        return "password"
    return "numbered" if is_numbered or plain == word else None
