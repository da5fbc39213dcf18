"""Finding the log in a Markdown text, and changing its rows and nothing else."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pipeline.learnings import columns, markdown
from pipeline.learnings.columns import Columns
from pipeline.learnings.learning import Learning
from pipeline.learnings.markdown import Block

TITLE = "Session Learnings Log"
_TITLE = r"session[\W_]+learnings?[\W_]+log"


class Row(NamedTuple):
    line: int
    learning: Learning


class Log(NamedTuple):
    rows: tuple[Row, ...]
    end: int  # the line at which a new row goes
    columns: Columns = ()  # of the last table; empty if the section has none yet
    indent: str = ""


def find(text: str) -> Log | None:
    """The rows of every table in the log's section. None if there is no such section."""
    if not re.search(f"(?i){_TITLE}", text):
        return None
    lines, blocks = markdown.lines_of(text), markdown.blocks_of(text)
    sections = list(markdown.sections(blocks, _TITLE))
    inside = sorted({block for section in sections for block in section})
    if log := _read_tables(inside, lines):
        return log
    return Log((), _end_of_introduction(sections[0])) if sections else None


def find_in_excerpt(text: str) -> Log | None:
    """The same, for a text that a model sent, which may be the table alone."""
    if log := find(text):
        return log
    blocks = markdown.blocks_of(text)
    if any(block.kind == "heading" for block in blocks):
        return None
    return _read_tables(blocks, markdown.lines_of(text))


def edited(text: str, log: Log, *, add: Sequence[Learning], drop: Collection[int] = ()) -> str:
    """The text with rows added to the log, and without those on the lines in `drop`."""
    new = [log.indent + columns.write_row(row, log.columns or columns.STANDARD) for row in add]
    lines = markdown.lines_of(text)
    if not log.columns:
        is_followed_closely = log.end < len(lines) and lines[log.end].strip()
        new = ["", *columns.HEADER, *new, *([""] if is_followed_closely else [])]
    before = "".join(line for number, line in enumerate(lines[: log.end]) if number not in drop)
    newline = markdown.newline_of("".join(lines[max(log.end - 2, 0) : log.end]))
    if not lines[log.end - 1].endswith(("\n", "\r")):
        return newline.join([before.removesuffix(newline), *new])
    return before + "".join(line + newline for line in new) + "".join(lines[log.end :])


def _read_tables(blocks: Sequence[Block], lines: list[str]) -> Log | None:
    log = None
    for table in (block for block in blocks if block.kind == "table"):
        names = columns.of_header(lines[table.start])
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
        if (learning := columns.read_row(lines[number], names)).decision:
            yield Row(number, learning)


def _end_of_introduction(section: Sequence[Block]) -> int:
    for block, following in pairwise(section):
        if following.kind != "paragraph":
            return block.end
    return section[-1].end
