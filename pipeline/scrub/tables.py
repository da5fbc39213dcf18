"""Reading secrets that are named once, above them: columns and Kubernetes Secret data."""

import re
from collections.abc import Iterator
from itertools import cycle, islice

from pipeline.scrub.judges import Judge
from pipeline.scrub.model import REACH, Rule, regex
from pipeline.scrub.values import Span, accepted_value, line_before, value_at

_KIND = r"""kind["']?: ?["']?(\w+)|\n---|\n```"""
_ENTRY = r"""[ \t]*["']?[\w.-]+["']?: ?"""
_SECRET_COLUMN = r"(?i)(?:password|passwd|\bpass|pwd|secret|token|api_?key)\W*$"
_SQL_VALUE = (
    r"(?:,\s{0,40}\(|\(|(?<=,))\s{0,40}"
    r"(?:N?'(?P<string>(?:[^']|'')*)'|[\w.$:?@%-]+(?:\([^()]*\))?)\s{0,40}[,)]"
)
_MOST_ROWS = 200


def read_column(rule: Rule, heading: re.Match[str], judge: Judge) -> Iterator[Span]:
    """The cells under a heading, in a Markdown table, a database client's output, CSV or TSV."""
    text, position = heading.string, heading.start()
    lead = line_before(text, position)
    separator = next((mark for mark in "|\t" if mark in heading[0] + lead), ",")
    if separator == "," and not regex(r'(?:[\w" ]{1,20},(?! ))*[\w" ]{0,12}').fullmatch(lead):
        return
    column, width = lead.count(separator), (lead + heading[0]).count(separator)
    title = heading[0].partition(separator)[0].strip(" `\"'").lower()
    cursor, is_ruled = heading.end(), separator != "|"
    for _ in range(_MOST_ROWS):
        row = regex(r"\r?\n([^\r\n]{1,1000})").match(text, cursor)
        if not row or not width:
            return
        cursor, cells = row.end(), row[1].split(separator)
        if regex(r"[\s|:+=-]+").fullmatch(row[1]):
            is_ruled = True
            continue
        if len(cells) != width + 1 or not is_ruled:
            return
        cell = cells[column].strip(" `\"'")
        if cell.lower() == title:  # another table, which is read from its own heading
            return
        start = row.start(1) + len(separator.join([*cells[:column], ""])) + cells[column].find(cell)
        if (
            cell
            and " " not in cell
            and judge(value_at(text, start, start + len(cell), "stated")._replace(rest=""))
        ):
            yield start, start + len(cell)


def read_inserted(rule: Rule, insert: re.Match[str], judge: Judge) -> Iterator[Span]:
    """The strings of an SQL `INSERT` that go into a column with the name of a secret."""
    text, cursor = insert.string, insert.end()
    is_secret = [regex(_SECRET_COLUMN).search(name) for name in insert["columns"].split(",")]
    for column in islice(cycle(is_secret), _MOST_ROWS * len(is_secret) if any(is_secret) else 0):
        if not (cell := regex(_SQL_VALUE).match(text, cursor, cursor + REACH)):
            return
        cursor = cell.end()
        if column and cell["string"] and judge(value_at(text, *cell.span("string"))):
            yield cell.span("string")


def read_secret_data(rule: Rule, heading: re.Match[str], judge: Judge) -> Iterator[Span]:
    """Every value under `data` or `stringData`, if the document is of the kind `Secret`."""
    text, position = heading.string, heading.start()
    if not _is_in_a_secret(text, position):
        return
    cursor = heading.end()
    if heading[0].endswith("{"):
        while entry := regex(r'\s{0,80},?\s{0,80}"[\w.-]{1,200}": ?"([^"\n]*)"').match(
            text, cursor
        ):
            cursor = entry.end()
            if entry[1] and judge(value_at(text, *entry.span(1))):
                yield entry.span(1)
        return
    lead = line_before(text, position)
    depth = len(lead) - len(lead.lstrip())
    for _ in range(_MOST_ROWS):
        line = regex(r"[^\n]{0,8000}\n([ \t]{1,80})").match(text, cursor)
        if not line or len(line[1]) <= depth:
            return
        cursor = line.end()
        entry = regex(_ENTRY).match(text, cursor, cursor + REACH)
        if entry and (span := accepted_value(text, entry.end(), judge, "argument")):
            yield span
        elif not entry and (block := regex(r"[\w+/=-]{8,8000}(?![^\r\n])").match(text, cursor)):
            yield block.span()


def _is_in_a_secret(text: str, position: int) -> bool:
    """`kubectl` prints `kind` after `data`, and people write it before."""
    if text.find("Secret", max(position - REACH, 0), position + 8 * REACH) < 0:
        return False
    before = regex(_KIND).findall(text, max(position - REACH, 0), position)
    if before and before[-1]:
        is_next_item = regex(r"- apiVersion: v1\s+\Z").search(text, max(position - 40, 0), position)
        if not is_next_item:
            return bool(before[-1] == "Secret")
    after = regex(_KIND).search(text, position, position + 8 * REACH)
    return after is not None and after[1] == "Secret"
