"""The blocks of a Markdown text, by line, as a CommonMark parser with tables sees them."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

_BOLD_LINE_RANK = 7


class Block(NamedTuple):
    start: int
    end: int
    kind: str  # heading, paragraph, table, fence, hr, ...
    text: str = ""  # of a heading or paragraph
    rank: int = 0  # of a heading


def lines_of(text: str) -> list[str]:
    """With their ends. `str.splitlines` knows more line ends than Markdown does."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def newline_of(text: str) -> str:
    first = re.search(r"\r\n|\r|\n", text)
    return first[0] if first else "\n"


def blocks_of(text: str) -> list[Block]:
    from markdown_it import MarkdownIt  # most runs meet no log that has changed

    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
    # A heading that was copied from a web page has no-break spaces.
    tokens = parser.parse(text.removeprefix("\ufeff").replace("\xa0", " "))
    blocks = []
    for position, token in enumerate(tokens):
        kind = token.type.removesuffix("_open")
        if not token.map or kind in ("inline", "thead", "tbody", "tr"):
            continue
        words = tokens[position + 1].content if kind in ("heading", "paragraph") else ""
        rank = int(token.tag[1]) if kind == "heading" else 0
        blocks.append(Block(token.map[0], token.map[1], kind, words, rank))
    return blocks


def sections(blocks: Sequence[Block], title: str) -> Iterator[list[Block]]:
    """Each heading that matches the pattern `title`, with the blocks under it."""
    for position, block in enumerate(blocks):
        is_bold_line = re.fullmatch(r"\*\*[^*\n]{1,40}\*\*:?", block.text)
        rank = block.rank or (_BOLD_LINE_RANK if is_bold_line else 0)
        if rank and re.search(title, block.text, re.IGNORECASE):
            yield [block, *_up_to_heading(blocks[position + 1 :], rank)]


def _up_to_heading(blocks: Sequence[Block], rank: int) -> Iterator[Block]:
    return takewhile(lambda block: not 0 < block.rank <= rank, blocks)
