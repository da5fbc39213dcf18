"""Search. The address holds all of it, and the script only fetches that address while one types."""

import re
from collections.abc import Iterator, Sequence

from flask import Blueprint, render_template, request
from markupsafe import Markup

from pipeline.memory import Memory
from pipeline.search.hits import Filters, Results, Span
from pipeline.serve.page import markup, parameters

FIELDS = ("q", "project", "host", "since", "until", "branch", "file")
STEP, MOST = 20, 500  # hits

routes = Blueprint("searching", __name__)


@routes.get("/search")
def results() -> str:
    form = {name: request.args.get(name, "") for name in FIELDS}
    limit, by_meaning = min(parameters.number("limit", STEP), MOST), "meaning" in request.args
    scope = parameters.scope_named(form["project"]) if form["project"] else None
    memory, found, is_asked = Memory(scope, "person"), Results([]), True
    try:
        since, until = parameters.span(form["since"], form["until"])
        filters = Filters(form["host"], since, until, form["branch"].strip(), form["file"].strip())
        if is_asked := bool(form["q"].strip() or any(filters)):
            found = memory.search(form["q"], limit=limit, keywords=not by_meaning, filters=filters)
    except parameters.Mistake as mistake:
        found = Results([], str(mistake))
    return render_template(
        "search.html",
        scope=scope,
        choices=memory.choices(),
        form=form,
        given={name: value for name, value in form.items() if value},
        is_asked=is_asked,
        by_meaning=by_meaning,
        found=found,
        more=limit + STEP if len(found.hits) == limit < MOST else None,
    )


DRESSED = re.compile(
    r"""^\ *```\w+\n (?P<block>.*?) (?:^\ *```$|\Z)
    | (?<!`)` (?P<code>[^`\n]+) `(?!`)
    | (?<![\w*/])\*\* (?P<bold>[^\s*][^*\n]*) (?<=\S)\*\*
    | (?<!\S) \#{2,4} \ (?P<heading>) (?=\S)""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
MARKER = re.compile("|".join(re.escape(marker) for marker, _, _ in markup.MARKERS))


def excerpt(plain: str, spans: Sequence[Span] = ()) -> Markup:
    """A hit's text as HTML. It is cut anywhere, so it cannot be parsed as Markdown."""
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
        is_code = found.lastgroup in ("block", "code")
        yield Markup("<code>%s</code>") % inside if is_code else inside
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
