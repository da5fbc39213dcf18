"""The learnings in our own folder: private ones, and the history of replaced ones."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from pipeline.archive import ledger
from pipeline.learnings.learning import Audience, KnownLearning, Learning
from pipeline.scope import Scope, visible_projects

PAGE = "learnings"


class Kept(NamedTuple):
    project: str  # where it was saved
    audience: Audience
    learning: Learning
    replaced_by: str = ""
    session: str = ""  # the key of the one that it was filed from

    @property
    def known(self) -> KnownLearning:
        return KnownLearning.of(self.learning, self.audience, self.replaced_by)


def read() -> list[Kept]:
    return _decode(ledger.read(PAGE))


@contextmanager
def editing() -> Iterator[list[Kept]]:
    with ledger.editing(PAGE) as entries:
        records = _decode(entries)
        yield records
        if records or entries:
            entries["learnings"] = [
                record._asdict() | {"learning": record.learning._asdict()} for record in records
            ]


def seen_from(scope: Scope, records: list[Kept]) -> list[Kept]:
    projects = visible_projects(scope)
    return [
        record
        for record in records
        if record.audience == "all-projects" or record.project in projects
    ]


def _decode(entries: dict[str, Any]) -> list[Kept]:
    return [
        Kept(**fields | {"learning": Learning(**fields["learning"])})
        for fields in entries.get("learnings", ())
    ]
