"""The one ordered list of changes to the stored formats. None is ever edited or removed.

A document is migrated in memory as it is read, and written in the newest format when it next
changes. So an upgrade rewrites nothing, and a kill in the middle of one cannot happen.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

Kind = Literal["session", "ledger", "mirror"]
Document = dict[str, Any]


class Migration(NamedTuple):
    kind: Kind
    change: Callable[[Document], Document]  # from one format of its kind to the next


class NewerFormat(Exception):
    """A later release wrote this document."""


def _allow_activity(session: Document) -> Document:
    """Exchanges may have `activity`. A release that reads format 1 would call that damage."""
    return session


MIGRATIONS: tuple[Migration, ...] = (Migration("session", _allow_activity),)


def newest_format(kind: Kind) -> int:
    return 1 + sum(migration.kind == kind for migration in MIGRATIONS)


def migrated(kind: Kind, document: Document) -> Document:
    """The document in the newest format. Raises `NewerFormat`, or `ValueError` if it has none."""
    changes = [migration.change for migration in MIGRATIONS if migration.kind == kind]
    if not isinstance(written := document.get("format"), int) or written < 1:
        raise ValueError("no format")
    if written > 1 + len(changes):
        raise NewerFormat
    for change in changes[written - 1 :]:
        document = change(document)
    return document | {"format": 1 + len(changes)}
