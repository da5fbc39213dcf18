"""The `instructions` step: keep the snapshots of the logs fresh."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pipeline.archive import projects
from pipeline.errors import UserError
from pipeline.learnings import adoption, logfile, places, snapshot
from pipeline.scope import scope_of


def is_current(keys: Iterable[str] | None = None) -> bool:
    return all(map(snapshot.is_current, input_files()))


def update(keys: Iterable[str] | None = None) -> list[str]:
    for log in input_files():
        if not snapshot.is_current(log):
            logfile.prepare(logfile.read(log))
    return []


def input_files() -> list[Path]:
    roots = {project.root for checkouts in projects.known().values() for project in checkouts}
    logs = set()
    for root in filter(None, roots.union(adoption.roots())):
        with suppress(UserError):
            if (log := places.log_path(scope_of(root))) and log.is_file():
                logs.add(log)
    return sorted(logs)
