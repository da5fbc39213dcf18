"""What a person can type to keep text, or a whole chat, out of memory."""

import re

from pipeline.model.session import PRIVATE

KEEP_OUT = "<no-memory>"


def keeps_chat_out(prompt: str) -> bool:
    """Whether a prompt holds the marker. In backticks it is only being talked about."""
    return re.search(r"(?i)(?<!`)<no[-_ ]memory ?/?>", prompt) is not None


def without_private(text: str) -> str:
    """Replace each `<private>` span. Spans nest, and an unclosed one runs to the end."""
    if "<" not in text:
        return text
    kept, depth, position = [], 0, 0
    for tag in _tags(text):
        if not tag[1]:
            if depth == 0:
                kept += [text[position : tag.start()], PRIVATE]
            depth += 1
        elif depth:
            depth -= 1
            position = tag.end()
    return "".join(kept) + ("" if depth else text[position:])


def _tags(text: str) -> list[re.Match[str]]:
    tags = re.finditer(r"(?i)< ?(/?) ?private(?:\s+\w+=[^<>]{0,200}| ?)>", text)
    # A tag alone in backticks is only being talked about.
    return [tag for tag in tags if text[max(tag.start() - 1, 0) : tag.end() + 1] != f"`{tag[0]}`"]
