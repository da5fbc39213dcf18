"""The rows of repositories' logs that an erase leaves, since those files are not ours."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pipeline.archive import projects, store
from pipeline.base.errors import UserError
from pipeline.learnings.log import logfile, places
from pipeline.learnings.stored import Record
from pipeline.model.learning import Learning
from pipeline.privacy.scope import known_scopes
from pipeline.privacy.targets import Loss, Target


class KeptRows(NamedTuple):
    project: str
    log: Path
    rows: list[Learning]


def rows_that_stay(target: Target, losses: Sequence[Loss]) -> list[KeptRows]:
    """Those that hold the text, are dated within the span, or were dictated in what goes."""
    prompts = _prompts(losses) if target.sessions else {}

    def is_meant(row: Learning, project: str) -> bool:
        if target.span:
            return target.span.covers(f"{row.date}T12:00", project)
        said = (prompt for each in projects.ids_of(project) for prompt in prompts.get(each, ()))
        is_dictated = Record(project, "repository", row).was_said_in(said)
        return is_dictated or row.with_texts(target.without_text) != row

    staying = []
    for log, project in {} if target.activity else dict(_logs()).items():
        with suppress(UserError, OSError):  # `status` tells of a log that cannot be read
            rows = (row.learning for row in logfile.read(log).rows)
            staying.append(KeptRows(project, log, [row for row in rows if is_meant(row, project)]))
    return [each for each in staying if each.rows]


def _prompts(losses: Sequence[Loss]) -> dict[str, list[str]]:
    """Those that go, by project."""
    positions = {loss.key: set(loss.positions) for loss in losses}
    prompts: dict[str, list[str]] = defaultdict(list)
    for session in store.sessions(positions):
        lost = (each for n, each in enumerate(session.exchanges) if n in positions[session.key])
        prompts[session.project] += (each.prompt for each in lost)
    return prompts


def _logs() -> Iterator[tuple[Path, str]]:
    """Each checkout's, with its project."""
    scopes = known_scopes()
    for project, checkouts in projects.known().items():
        for checkout in checkouts if project in scopes else ():
            if log := places.log_path(scopes[project]._replace(project=checkout)):
                yield log, project
