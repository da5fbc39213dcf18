"""A learning as a row of a table that may have other columns than ours, or fewer."""

import re
from collections.abc import Sequence

from pipeline.learnings import cells
from pipeline.learnings.learning import Learning

Columns = tuple[str, ...]  # for each column, the field of a learning that it holds, or ""

STANDARD: Columns = Learning._fields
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


def of_header(line: str) -> Columns:
    titles = [re.findall(r"\w+", cell.casefold()) for cell in cells.split(line)]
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
    encoded = learning.with_texts(cells.encode)._asdict()
    if learning.topic and "topic" not in columns:
        encoded["decision"] = f"**{encoded['topic']}:** {encoded['decision']}"
    if learning.rationale and "rationale" not in columns:
        encoded["decision"] += f" **Why:** {encoded['rationale']}"
    return "| " + " | ".join(encoded.get(field, "") for field in columns) + " |"


def read_row(line: str, columns: Columns) -> Learning:
    found = dict(zip(columns, _fitted(cells.split(line), columns), strict=False))
    decision = found.get("decision", "")
    if "topic" not in columns and (labelled := re.match(r"\*\*(.+?):\*\* (.*)", decision)):
        found["topic"], decision = labelled.groups()
    if "rationale" not in columns:
        decision, _, found["rationale"] = decision.partition(" **Why:** ")
    found["decision"] = decision
    return Learning(*(cells.decode(found.get(field, "")) for field in STANDARD))


def _fitted(found: Sequence[str], columns: Columns) -> list[str]:
    """Other tools leave pipes unescaped, as in `str | None`. The surplus goes to the decision."""
    start = columns.index("decision")
    end = start + 1 + max(len(found) - len(columns), 0)
    return [*found[:start], " | ".join(found[start:end]), *found[end:]]
