"""A hit's excerpt as HTML. It is cut anywhere, so it cannot be parsed as Markdown."""

import re
from collections.abc import Iterator, Sequence

from markupsafe import Markup

from pipeline.recall.hits import Span
from pipeline.serve.page import markup

DRESSED = re.compile(
    r"""^\ *```\w+\n (?P<block>.*?) (?:^\ *```$|\Z)
    | (?<!`)` (?P<code>[^`\n]+) `(?!`)
    | (?<![\w*/])\*\* (?P<bold>[^\s*][^*\n]*) (?<=\S)\*\*""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
MARKER = re.compile("|".join(re.escape(marker) for marker, _, _ in markup.MARKERS))


def excerpt(plain: str, spans: Sequence[Span] = ()) -> Markup:
    """With the prompt set apart, and `spans` highlighted unless that would cut a marker."""
    markers = [found.span() for found in MARKER.finditer(plain)]
    spans = [span for span in spans if not any(_shared(span, marker) for marker in markers)]

    def part(start: int, end: int) -> Markup:
        return Markup().join(_dressed(plain, spans, start, end))

    if prompt := re.match("> (.*)", plain):
        asked = Markup('<span class="asked">%s</span>') % part(*prompt.span(1))
        return asked + part(prompt.end(), len(plain))
    return part(0, len(plain))


def _dressed(plain: str, spans: Sequence[Span], start: int, end: int) -> Iterator[Markup]:
    for found in DRESSED.finditer(plain, start, end):
        yield from _highlighted(plain, spans, start, found.start())
        inside = Markup().join(_highlighted(plain, spans, *found.span(found.lastindex or 0)))
        yield inside if found["bold"] else Markup("<code>%s</code>") % inside
        start = found.end()
    yield from _highlighted(plain, spans, start, end)


def _highlighted(plain: str, spans: Sequence[Span], start: int, end: int) -> Iterator[Markup]:
    for span in spans:
        if match := _shared(span, (start, end)):
            yield markup.text(plain[start : match[0]])
            yield Markup("<mark>%s</mark>") % plain[match[0] : match[1]]
            start = match[1]
    yield markup.text(plain[start:end])


def _shared(one: Span, other: Span) -> Span | None:
    start, end = max(one[0], other[0]), min(one[1], other[1])
    return (start, end) if start < end else None
