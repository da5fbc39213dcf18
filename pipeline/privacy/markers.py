"""What a person can type to keep text, or a whole chat, out of memory."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from pipeline.model.session import PRIVATE, Exchange, Note, Session

KEEP_OUT = "<no-memory>"

Span = tuple[int, int]

_KEEP_OUT = r"(?i)(?<!`)<no[-_ ]memory ?/?>"
_CODE = (
    r"(?ms)^[ \t>]*(?P<fence>`{3,}|~{3,}).*?^[ \t>]*(?P=fence)"  # a fenced block
    r"|^(?: {4}|\t)(?!\s*<[^>\n]*>\s*$)[^\n]*"  # an indented line that is more than a tag
    r"|(?P<ticks>`+)[^`\n]+(?P=ticks)"
)
_TAG = r"(?i)< ?(/?) ?private(?:\s+\w+=[^<>]{0,200}| ?)>"
_PERSONS_NOTES = ("typed", "choice")


def names_keep_out(text: str) -> bool:
    """Whether the text holds the marker at all. Alone in backticks it is only talked about."""
    return "<" in text and re.search(_KEEP_OUT, text) is not None


def keeps_chat_out(words: str) -> bool:
    """Whether a person's own words hold the marker. In code it is a part of that code."""
    return names_keep_out(words) and names_keep_out(re.sub(_CODE, " ", words.strip()))


def may_hold_private(text: str) -> bool:
    return "<" in text and re.search(_TAG, text) is not None


def warnings(read: Session, archived: Session | None) -> Iterator[str]:
    """Of the markers in new prompts that did more, or less, than the person may think."""
    known = {(each.id, each.time) for each in archived.exchanges} if archived else set()
    for exchange in read.exchanges:
        if "<" not in exchange.prompt or (exchange.id, exchange.time) in known:
            continue
        prompt = f"A prompt of {exchange.time[:16].replace('T', ' ') or 'today'} in {read.key}"
        if names_keep_out(exchange.prompt):
            yield (
                f"{prompt} has {KEEP_OUT} in pasted text, so nothing was erased. To forget that "
                f"chat, type the marker yourself, or run `palace-keeper erase --session {read.id}`."
            )
        if _spans(exchange.prompt)[1] is not None:
            yield (
                f"{prompt} has a <private> that is never closed, so the rest of that prompt is not "
                "remembered. To only mention the tag, put it alone in backticks."
            )


def without_private(text: str) -> str:
    """What a person wrote, with each `<private>` span replaced. An unclosed one runs to the end."""
    return _hidden([text], _private_spans(text))[0]


def without_closed_private(text: str) -> str:
    """The same for what a program wrote, where an unclosed tag is only text, as in macOS's logs."""
    return _hidden([text], _spans(text)[0])[0]


def exchange_without_private(exchange: Exchange) -> Exchange:
    prose = [*exchange.narration, exchange.closing]
    # A pair may open before a tool call and close after it.
    *narration, closing = _hidden(prose, _spans("".join(prose))[0])
    notes = (
        Note(kind, without_private(text) if kind in _PERSONS_NOTES else text)
        for kind, text in exchange.notes
    )
    return exchange._replace(
        prompt=without_private(exchange.prompt),
        narration=tuple(filter(None, narration)),
        closing=closing,
        notes=tuple(notes),
    ).with_texts(without_closed_private)


def private_texts(texts: Iterable[str]) -> Iterator[str]:
    """What these hide. It is never stored, but may show that a word elsewhere is a secret."""
    for text in texts:
        yield from (re.sub(_TAG, " ", text[start:end]) for start, end in _private_spans(text))


def _private_spans(text: str) -> list[Span]:
    closed, unclosed = _spans(text)
    if unclosed is None:
        return closed
    return [*(span for span in closed if span[0] < unclosed), (unclosed, len(text))]


def _spans(text: str) -> tuple[list[Span], int | None]:
    """The outermost closed pairs, and where the first tag that is never closed stands."""
    closed: list[Span] = []
    opened: list[int] = []
    for tag in re.finditer(_TAG, text) if "<" in text else ():
        if text[max(tag.start() - 1, 0) : tag.end() + 1] == f"`{tag[0]}`":
            continue  # it is only being talked about
        if not tag[1]:
            opened.append(tag.start())
        elif opened:
            start = opened.pop()
            while closed and closed[-1][0] > start:
                closed.pop()
            closed.append((start, tag.end()))
    return closed, min(opened, default=None)


def _hidden(pieces: Sequence[str], spans: list[Span]) -> Sequence[str]:
    """The pieces of one text, with a marker where each of its spans began."""
    if not spans:
        return pieces
    result = []
    for piece, end in zip(pieces, accumulate(map(len, pieces)), strict=True):
        offset, position, kept = end - len(piece), 0, []
        for first, last in spans:
            if first < end and last > offset:
                kept += [piece[position : first - offset], PRIVATE] if first >= offset else []
                position = last - offset
        result.append("".join(kept) + piece[position:])
    return result
