"""The brief: what a new chat is told, put together from the index with no model."""

from typing import NamedTuple

from pipeline.marking import mark
from pipeline.recall import database
from pipeline.scope import Scope


class Line(NamedTuple):
    text: str
    section: str
    key: str = ""
    position: int | None = None
    learning: str = ""
    handle: str = ""
    is_pinned: bool = False


class Brief(NamedTuple):
    text: str = ""
    lines: tuple[Line, ...] = ()
    notice: str = ""


def compose(
    scope: Scope,
    *,
    branch: str,
    host: str = "",
    session_key: str = "",
    after_compaction: bool = False,
) -> Brief:
    try:
        with database.reading(wait=0.05) as connection:
            found = connection.execute(
                "SELECT key, time, text FROM statements WHERE project = ? ORDER BY time DESC LIMIT 5",
                [scope.project.id],
            ).fetchall()
    except database.Unusable:
        return Brief()
    lines = tuple(Line(f"- {time[:10]} {text}", "recent", key) for key, time, text in found)
    return Brief(mark("\n".join(line.text for line in lines)), lines) if lines else Brief()
