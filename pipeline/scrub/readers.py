"""The ways in which a rule marks out a secret at one of its anchors."""

import re
from collections.abc import Callable, Iterator

from pipeline.scrub.judges import Judge
from pipeline.scrub.labels import read_label
from pipeline.scrub.model import Rule, Setting, regex
from pipeline.scrub.nearby import read_nearby, read_passphrase
from pipeline.scrub.private_keys import read_key_block, read_key_tail
from pipeline.scrub.tables import read_column, read_inserted, read_secret_data
from pipeline.scrub.values import Span, accepted_value, value_at
from pipeline.scrub.words import is_random

Reader = Callable[[Rule, re.Match[str], Judge], Iterator[Span]]

_LOOK_BACK = 160
_WRAPPED = r"[ \t]?\r?\n[ \t>]{0,16}([\w+/-]{6,}(?:\.[\w-]{8,}){0,2}=*)(?![\w=:(/]|\.\w)"


def _read_token(rule: Rule, match: re.Match[str], judge: Judge) -> Iterator[Span]:
    """A vendor's prefix and what follows, on the next lines too if the token was wrapped."""
    text, position = match.string, match.start()
    before = text[position - 1 : position] if position else ""
    if before.isascii() and before.isalnum() and not _is_unmistakable(match):
        return
    if not judge(value_at(text, *match.span("body"))):
        return
    end = _whole(match).end()
    yield position, position + len(text[position:end].rstrip("._" if before == "_" else "."))
    while (wrapped := regex(_WRAPPED).match(text, end)) and _continues(match["body"], wrapped[1]):
        yield wrapped.span(1)
        end = wrapped.end()


def _is_unmistakable(token: re.Match[str]) -> bool:
    """Whether it is a token even when glued to a word, unlike the `sk-` of `task-`."""
    prefix, body = token[0].removesuffix(token["body"]), token["body"]
    if prefix == "AKIA":
        return len(body) == 16 and is_random(body)
    has_separator = len(prefix) > 3 and not prefix.isalnum()
    return has_separator and len(body) >= 24 and body != body.lower() and is_random(body)


def _continues(body: str, line: str) -> bool:
    def cases(text: str) -> tuple[bool, bool]:
        return text != text.lower(), text != text.upper()

    return cases(line) == cases(body) and is_random(line) and not line.istitle()


def _read_match(rule: Rule, match: re.Match[str], judge: Judge) -> Iterator[Span]:
    """The group `value` of `pattern` or `before`, or else all that the two match."""
    text, lead = match.string, _lead(rule, match)
    if not lead:
        return
    if "value" in lead.re.groupindex:
        if judge(value_at(text, *lead.span("value"))):
            yield lead.span("value")
    elif "value" in match.re.groupindex:
        if judge(value_at(text, *match.span("value"))):
            yield _whole(match).span("value")
    elif judge(value_at(text, lead.start(), match.end())):
        yield lead.start(), _whole(match).end()


def _read_argument(rule: Rule, match: re.Match[str], judge: Judge) -> Iterator[Span]:
    """The value that starts where `pattern` ends. For `word`, it may also be a word of prose."""
    setting: Setting = "loose" if rule.reader == "word" else "argument"
    if _lead(rule, match) and (span := accepted_value(match.string, match.end(), judge, setting)):
        yield span


def _lead(rule: Rule, match: re.Match[str]) -> re.Match[str] | None:
    start = max(match.start() - _LOOK_BACK, 0) if rule.before else match.start()
    return regex(rf"(?:{rule.before})\Z").search(match.string, start, match.start())


def _whole(match: re.Match[str]) -> re.Match[str]:
    """The same match, no longer cut off at the rule's reach."""
    is_cut = match.end() >= match.endpos - 16
    return (is_cut and match.re.match(match.string, match.start())) or match


READERS: dict[str, Reader] = {
    "token": _read_token,
    "match": _read_match,
    "argument": _read_argument,
    "word": _read_argument,
    "label": read_label,
    "nearby": read_nearby,
    "passphrase": read_passphrase,
    "key-block": read_key_block,
    "key-tail": read_key_tail,
    "column": read_column,
    "inserted": read_inserted,
    "secret-data": read_secret_data,
}
