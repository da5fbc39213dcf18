"""A learning as a row of a Markdown table, and back. The table may have other columns than ours.

A model reads the source of the table, so only what could act as markup is escaped, and plain
`code spans` are left as they were typed.
"""

import html
import re
from collections.abc import Sequence

from pipeline.model.learning import Learning

# Control characters, line separators, and invisible ones that reorder or hide text.
_UNPRINTABLE = (
    r"\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f"
)
_TO_ESCAPE = re.compile(
    rf"""
      (?P<code> (?<!`) ` (?: (?!\\\||\s@) [^`{_UNPRINTABLE}] )+ ` (?!`) )
    | (?P<numbered> [{_UNPRINTABLE}] | \A\s | \s\Z
        | (?<![A-Za-z0-9]) @ (?=\S*[./\\]\S)  # hosts load @path, even after a backslash
        | (?<!\S) @ (?=[A-Za-z])  # and @credentials is a path too
      )
    | [`*] | \\(?![^\W_]) | <(?![ =\d]) | <(?=\S*@) | \](?=[(\[]) | \[(?=\[) | &(?=\#?\w+;)
    | (?<![^\W_])_ | _(?![^\W_]) | ~(?=.*~) | (?<=~)~
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPED = re.compile(
    r"""
      \\ (?P<punctuation> [!-/:-@\[-`{-~] )
    | (?P<ticks> `+ ) (?!`) .*? (?<!`) (?P=ticks) (?!`)
    | (?P<line_break> <br\ ?/?> )
    | &\# (?P<number> \d{1,6} ) ;
    | (?P<entity> &\#?\w+; )
    """,
    re.VERBOSE | re.IGNORECASE,
)


def encode(text: str) -> str:
    return _TO_ESCAPE.sub(_escape, text).replace("|", r"\|")


def decode(cell: str) -> str:
    return _ESCAPED.sub(_unescape, cell.replace(r"\|", "|"))


def split(line: str) -> list[str]:
    """The cells of a row, still encoded, with any that the header has no column for."""
    inner = re.sub(r"\A\||(?<!\\)\|\Z", "", line.lstrip(" \t>").rstrip())
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", inner)]


def _escape(match: re.Match[str]) -> str:
    if match["numbered"]:
        return "<br>" if match[0] == "\n" else f"&#{ord(match[0])};"
    return match["code"] or f"\\{match[0]}"


def _unescape(match: re.Match[str]) -> str:
    if match["number"]:
        return chr(int(match["number"]))
    if match["entity"]:
        return html.unescape(match[0])
    return "\n" if match["line_break"] else match["punctuation"] or match[0]


Columns = tuple[str, ...]  # for each column, the field of a learning that it holds, or ""

STANDARD_COLUMNS: Columns = Learning._fields
HEADER = ("| Date | Topic | Decision | Rationale |", "|------|-------|----------|-----------|")

# A field takes the first of its names that a header has.
_NAMES = {
    "date": "date when day added datum fecha data 日期 日付",
    "topic": "topic subject area category title component thema sujet tema 主题",
    "decision": "decision learning lesson rule insight finding solution fix resolution what "
    "description summary note entscheidung décision decisión 决定 决策",
    "rationale": "rationale why reason reasoning justification context impact detail note "
    "begründung raison motivo 理由 原因",
}


def columns_of(line: str) -> Columns:
    titles = [re.findall(r"\w+", cell.casefold()) for cell in split(line)]
    columns = [""] * len(titles)
    for field, names in _NAMES.items():
        fitting = (
            position
            for name in names.split()
            for position, words in enumerate(titles)
            if not columns[position] and {name, f"{name}s"} & set(words)
        )
        if (position := next(fitting, None)) is not None:
            columns[position] = field
    return tuple(columns)


def write_row(learning: Learning, columns: Columns) -> str:
    """Text with no column of its own joins the decision, under a label that reads back."""
    encoded = learning.with_texts(encode)._asdict()
    if learning.topic and "topic" not in columns:
        encoded["decision"] = f"**{encoded['topic']}:** {encoded['decision']}"
    if learning.rationale and "rationale" not in columns:
        encoded["decision"] += f" **Why:** {encoded['rationale']}"
    return "| " + " | ".join(encoded.get(field, "") for field in columns) + " |"


def rewrite_row(line: str, columns: Columns, old: Learning, new: Learning) -> str:
    """The line with only those cells written again whose text changes."""
    before, after = (split(write_row(each, columns)) for each in (old, new))
    typed = _fitted(split(line), columns)
    typed += [""] * (len(columns) - len(typed))
    kept = (
        cell if was == now else now for cell, was, now in zip(typed, before, after, strict=True)
    )
    indent, end = line[: -len(line.lstrip(" \t>"))], line[len(line.rstrip("\r\n")) :]
    return f"{indent}| {' | '.join(kept)} |{end}"


def read_row(line: str, columns: Columns) -> Learning:
    found = dict(zip(columns, _fitted(split(line), columns), strict=False))
    decision = found.get("decision", "")
    if "topic" not in columns and (labelled := re.match(r"\*\*(.+?):\*\* (.*)", decision)):
        found["topic"], decision = labelled.groups()
    if "rationale" not in columns:
        decision, _, found["rationale"] = decision.partition(" **Why:** ")
    found["decision"] = decision
    return Learning(*(decode(found.get(field, "")) for field in STANDARD_COLUMNS))


def _fitted(found: Sequence[str], columns: Columns) -> list[str]:
    """Other tools leave pipes unescaped, as in `str | None`. The surplus goes to the decision."""
    start = columns.index("decision")
    end = start + 1 + max(len(found) - len(columns), 0)
    return [*found[:start], " | ".join(found[start:end]), *found[end:]]
