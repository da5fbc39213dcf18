"""Finding the log in a Markdown text, and changing its rows and nothing else."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from pipeline.learnings.log import cells
from pipeline.learnings.log.cells import Columns
from pipeline.model.learning import Learning

_BOLD_LINE_RANK = 7


class Block(NamedTuple):
    """Some lines of a text, as a CommonMark parser with tables sees them."""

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


def sections_titled(blocks: Sequence[Block], title: str) -> Iterator[list[Block]]:
    """Each heading that matches the pattern `title`, with the blocks under it."""
    for position, block in enumerate(blocks):
        is_bold_line = re.fullmatch(r"\*\*[^*\n]{1,40}\*\*:?", block.text)
        rank = block.rank or (_BOLD_LINE_RANK if is_bold_line else 0)
        if rank and re.search(title, block.text, re.IGNORECASE):
            yield [block, *_up_to_heading(blocks[position + 1 :], rank)]


def _up_to_heading(blocks: Sequence[Block], rank: int) -> Iterator[Block]:
    return takewhile(lambda block: not 0 < block.rank <= rank, blocks)


TITLE = "Session Learnings Log"
_TITLE = r"session[\W_]+learnings?[\W_]+log"


class Row(NamedTuple):
    line: int
    learning: Learning
    columns: Columns


class Log(NamedTuple):
    rows: tuple[Row, ...]
    end: int  # the line at which a new row goes
    columns: Columns = ()  # of the last table; empty if the section has none yet
    indent: str = ""


def find(text: str) -> Log | None:
    """The rows of every table in the log's section. None if there is no such section."""
    if not re.search(f"(?i){_TITLE}", text):
        return None
    lines, blocks = lines_of(text), blocks_of(text)
    sections = list(sections_titled(blocks, _TITLE))
    inside = sorted({block for section in sections for block in section})
    if log := _read_tables(inside, lines):
        return log
    return Log((), _end_of_introduction(sections[0])) if sections else None


def find_in_excerpt(text: str) -> Log | None:
    """The same, for a text that a model sent, which may be the table alone."""
    if log := find(text):
        return log
    blocks = blocks_of(text)
    if any(block.kind == "heading" for block in blocks):
        return None
    return _read_tables(blocks, lines_of(text))


def edited(text: str, log: Log, *, add: Sequence[Learning], drop: Collection[int] = ()) -> str:
    """The text with rows added to the log, and without those on the lines in `drop`."""
    new = [log.indent + cells.write_row(row, log.columns or cells.STANDARD_COLUMNS) for row in add]
    lines = lines_of(text)
    if not log.columns:
        is_followed_closely = log.end < len(lines) and lines[log.end].strip()
        new = ["", *cells.HEADER, *new, *([""] if is_followed_closely else [])]
    before = "".join(line for number, line in enumerate(lines[: log.end]) if number not in drop)
    newline = newline_of("".join(lines[max(log.end - 2, 0) : log.end]))
    if not lines[log.end - 1].endswith(("\n", "\r")):
        return newline.join([before.removesuffix(newline), *new])
    return before + "".join(line + newline for line in new) + "".join(lines[log.end :])


def _read_tables(blocks: Sequence[Block], lines: list[str]) -> Log | None:
    log = None
    for table in (block for block in blocks if block.kind == "table"):
        names = cells.columns_of(lines[table.start])
        if "decision" not in names:
            continue
        # Markdown counts prose that follows without a blank line as a row, and people do not.
        body = [number for number in range(table.start + 2, table.end) if "|" in lines[number]]
        rows = (*(log.rows if log else ()), *_read_rows(body, lines, names))
        rule = lines[table.start + 1]
        indent = rule[: len(rule) - len(rule.lstrip(" \t>"))]
        log = Log(rows, max(body, default=table.start + 1) + 1, names, indent)
    return log


def _read_rows(body: list[int], lines: list[str], names: Columns) -> Iterator[Row]:
    for number in body:
        if (learning := cells.read_row(lines[number], names)).decision:
            yield Row(number, learning, names)


def _end_of_introduction(section: Sequence[Block]) -> int:
    for block, following in pairwise(section):
        if following.kind != "paragraph":
            return block.end
    return section[-1].end
