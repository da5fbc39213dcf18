"""Evidence from outside a text that a word in it is a secret: tool output, or a question."""

import json
import re
from collections.abc import Iterable, Iterator

from pipeline.base.text import decode
from pipeline.scrub.judges import JUDGES
from pipeline.scrub.known import bare_words
from pipeline.scrub.model import Value, regex
from pipeline.scrub.prose import is_plain_word, looks_made
from pipeline.scrub.values import Span
from pipeline.scrub.words import is_mixed, is_unguessable, longest_run

_BEFORE, _AFTER = 300, 200  # bytes around a word
_MOST_PLACES = 12  # for each word: a session's id is on every line of its transcript
_LABEL_REACH = 120  # bytes
_LABEL = re.compile(rb"(?i)pass|pwd|pw\b|secret|token|key|auth|cred|bearer|login|:/{2}[^/]*:")
_PASSWORD = r"[\w!#$%&*+?@^~-]{8,64}"
_JSON_ESCAPES = r"""(?:\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt]))+"""

_SECRET = (
    r"\b(?:pass(?:word|phrase|code|wort)|pin|token|secret|(?:api|access|licen[cs]e) key"
    r"|credentials?|kennwort|contraseña|mot de passe|senha|wachtwoord)\b"
    r"|пароль|密[码碼]|パスワード|비밀번호"
)
_NOT_FOR_ITS_VALUE = r" (?:field|file|name|manager|policy|hash\w*|reset|variable|length|type)"
_ASKS = r"[?？]|\b(?:enter|type|paste|provide|send|give|tell|share|need)\b|:\W*$"
_WANTS_THE_VALUE = r"\b(?:what(?:'s| is| was)|enter|type|paste|provide|send|give me|tell me)\b"
_REPLY = (
    r"(?i)\s*(?:(?:ok(?:ay)?|sure|yes|yeah)[,.]? )?(?:(?:it'?s|it is|use|try|here(?: it is)?):? )?"
    r"""(["'`]?)(?P<value>\S{4,2000}?)\1\.?\s*"""
)
_ANSWERS = (
    "skip continue proceed cancel stop abort retry thanks sure nope yeah dunno nevermind wait quit"
    " exit help commit push resume hello"
)


def surroundings(texts: Iterable[str], transcript: Iterable[bytes]) -> list[str]:
    """What stands around the texts' secret-looking words in the raw transcript."""
    words = (word for word in bare_words(texts) if _looks_secret(word))
    # Letters and digits are the same however often they were escaped.
    places = {longest_run(word).encode(): set[tuple[bytes, bytes]]() for word in words}
    for window, start, end in _windows(transcript) if places else ():
        for needle, seen in places.items():
            position = window.find(needle, start)
            while 0 <= position < end and len(seen) < _MOST_PLACES:
                after = position + len(needle)
                before = window[max(position - _BEFORE, 0) : position]
                seen.add((before, window[position : after + _AFTER]))
                position = window.find(needle, after)
    # The rules are slow, and few places have a label for them to read.
    found = sorted({place for seen in places.values() for place in seen})
    labelled = (place for place in found if _LABEL.search(place[0][-_LABEL_REACH:]))
    return [_readable(b"".join(place)) for place in labelled]


def _looks_secret(word: str) -> bool:
    is_odd = is_unguessable(word) or bool(regex(_PASSWORD).fullmatch(word) and is_mixed(word))
    return is_odd and len(longest_run(word)) >= 4


def _windows(chunks: Iterable[bytes]) -> Iterator[tuple[bytes, int, int]]:
    """Overlapping pieces, each with the range in which a word has all of its surroundings."""
    window, start = b"", 0
    for chunk in chunks:
        window += chunk
        if (end := len(window) - 4 * _AFTER) > start + _BEFORE:
            yield window, start, end
            window, start = window[end - _BEFORE :], _BEFORE
    yield window, start, len(window)


def _readable(place: bytes) -> str:
    text = decode(b"  " + place)  # a piece must not be taken for UTF-16
    return regex(_JSON_ESCAPES).sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text)


def answered_secret(question: str, reply: str) -> Span | None:
    """Where the reply is a bare value, and the question ended by asking for a secret."""
    answer = regex(_REPLY).fullmatch(reply) if len(reply) < 2100 else None
    if not answer:
        return None
    sentences = regex(r"(?<=[.!?])\s+|\n+").split(question[-400:].lower().strip())[-3:]
    asking = [s for s in sentences if regex(rf"(?:{_SECRET})(?!{_NOT_FOR_ITS_VALUE})").search(s)]
    value = Value(answer["value"])
    if not asking or not regex(_ASKS).search(" ".join(sentences)) or not JUDGES["password"](value):
        return None
    word = value.text.lower().rstrip("!?")
    is_answer = is_plain_word(word) or word in _ANSWERS.split() or word.startswith("/")
    is_demanded = any(map(regex(_WANTS_THE_VALUE).search, asking))
    return answer.span("value") if looks_made(value) or (is_demanded and not is_answer) else None
