"""Taking out the tagged spans that hosts and other tools add to what a person typed."""

import re
from collections.abc import Iterator

from pipeline.model.marking import without_marked


def without_injected(text: str) -> str:
    """Recalled memories must not be filed again, whether we injected them or claude-mem did."""
    if "<" not in text:
        return text
    unmarked = without_marked(text)
    return without_spans(text if unmarked == text else unmarked.rstrip(), "claude-mem-context")


def without_spans(text: str, *tags: str) -> str:
    """Drop each `<tag>...</tag>`, and the blank space that it leaves at either end of the text."""
    for tag in tags if "</" in text else ():
        kept, position = [], 0
        for start, end in _spans(text, tag):
            kept.append(text[position:start])
            position = end
        if kept:
            text = _trimmed([*kept, text[position:]])
    return text


def is_all_spans(text: str, *tags: str) -> bool:
    """Whether the text is nothing but spans with these tags."""
    return text.lstrip().startswith("<") and not without_spans(text, *tags).strip()


def inside(text: str, tag: str) -> str:
    """What the first `<tag>` holds, up to the last `</tag>`: it may hold that tag itself."""
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0]


def _spans(text: str, tag: str) -> Iterator[tuple[int, int]]:
    """A tag that is never closed, or is quoted as code, is one that the person is talking about."""
    if f"</{tag}>" not in text:
        return
    opening, position = re.compile(rf"(?<!`)<{tag}(?: [^<>\n]*)?>"), 0
    while (found := opening.search(text, position)) and (
        closing := text.find(f"</{tag}>", found.end())
    ) >= 0:
        position = closing + len(tag) + 3
        yield found.start(), position


def _trimmed(pieces: list[str]) -> str:
    text = "".join(pieces)
    text = text if pieces[0].strip() else text.lstrip()
    return text if pieces[-1].strip() else text.rstrip()
