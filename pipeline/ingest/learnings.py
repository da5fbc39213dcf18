"""Learnings from another computer, through the mirror or an export.

A record is known by a random `uid`, since its id changes when a text is erased from it. Its text
only ever loses, and it is replaced only once. So two copies merge without a clock.
"""

import json
import re
from collections.abc import Callable, Collection, Iterable
from functools import reduce
from pathlib import Path
from typing import Any

from pipeline.archive import ledger, projects
from pipeline.archive.migrations import NewerFormat, migrated, newest_format
from pipeline.base.errors import UserError
from pipeline.base.text import read_users_text
from pipeline.hosts.reading.opening import head_of
from pipeline.learnings import stored
from pipeline.learnings.stored import Record
from pipeline.model.learning import Learning
from pipeline.model.project import GENERAL
from pipeline.privacy.admit import admit_learning, admit_text
from pipeline.privacy.reconciling import all_erased, common
from pipeline.privacy.scope import Scope
from pipeline.views.table import ask_for_purge

KIND = "palace-keeper-learnings"
FILED_PAGE = "learnings-filed"  # see `learnings.dictation`


def merge(theirs: Iterable[Record], removed: Collection[str] = ()) -> int:
    """Returns how many are new. One with no `project` may only take text from ours."""
    copies: dict[str, list[Record]] = {}
    said = []
    for record in theirs:
        unknown = dict(record.unknown)
        said += [(record.learning, unknown.pop("said", ""), record.project)]
        copies.setdefault(record.uid, []).append(record._replace(unknown=tuple(unknown.items())))
    stored.note_times((learning, time) for learning, time, project in said if project)
    erased = all_erased()
    stored.record_removed(removed)
    with stored.editing() as records:
        gone, before = stored.removed(), records[:]
        ids = {each.learning.id for group in (records, *copies.values()) for each in group}
        records[:] = [
            _merged([each, *copies.pop(each.uid, ())], ids) if each.uid else each
            for each in records
            if each.uid not in gone
        ]
        if records != before:
            ask_for_purge()  # a prepared brief may quote what has gone
        placed = (sorted(group, key=lambda each: not each.project) for group in copies.values())
        new = [_merged(group, ids) for group in placed if group[0].uid not in gone]
        new = [_admitted(each) for each in new if each.project and not each.is_erased_by(erased)]
        records += new
    return len(new)


def exported(records: Iterable[Record]) -> str:
    """Each project goes by its folder and remote, as that of a session does."""
    known, records = projects.known(), list(records)
    places = {
        key: {"folder": own.main_root or ("" if own.remote else key), "remote": own.remote}
        for key in sorted({record.project for record in records} & known.keys())
        for own in known[key][:1]
    }
    head = {"kind": KIND, "format": newest_format("mirror"), "projects": places}
    body = {"learnings": with_times(records), "filed": filed()}
    return json.dumps(head | body, ensure_ascii=False, indent=1) + "\n"


def is_export(path: Path) -> bool:
    start = rb'\s*\{\s*"kind"\s*:\s*"%b"' % KIND.encode()
    return path.suffix.lower() == ".json" and re.match(start, head_of(path)) is not None


def take_in_export(path: Path, scope_of: Callable[[str, str], Scope]) -> int:
    """Returns how many are new. Raises `UserError` with the reason, and without the path."""
    from pipeline.base import schema

    try:
        fields = migrated("mirror", json.loads(read_users_text(path)))
    except NewerFormat:
        raise UserError("it was written by a newer palace-keeper. Upgrade this one") from None
    except (ValueError, RecursionError):
        raise UserError("it is an export of learnings that is cut short. Copy it again") from None
    schema.check({"export": fields}, "mirror", source="it is a damaged export of learnings")
    ids = {GENERAL: GENERAL}
    for key, place in fields["projects"].items():
        if not (scope := scope_of(place["folder"], place["remote"])).settings.excluded:
            ids[key] = projects.register(scope.project).id
    add_filed(fields["filed"])
    records = map(stored.record_of, fields["learnings"])
    return merge(record._replace(project=ids.get(record.project, "")) for record in records)


def with_times(records: Iterable[Record]) -> list[dict[str, Any]]:
    """The fields of each, as it travels: with when it was `said`, which is kept beside it here."""
    said = stored.times()
    return [
        stored.fields_of(each) | {"said": said.get(stored.time_key(each.learning), "")}
        for each in records
    ]


def filed() -> list[str]:
    return list(ledger.read(FILED_PAGE).get("positions", ()))


def add_filed(names: Collection[str]) -> None:
    """What one computer has filed from a chat, no other files again."""
    if names:
        with ledger.editing(FILED_PAGE) as entries:
            entries["positions"] = sorted({*names, *entries.get("positions", ())})


def _merged(copies: list[Record], ids: Collection[str]) -> Record:
    """In the project of the first."""
    first, *others = (each._replace(project=copies[0].project) for each in copies)
    if all(each == first for each in others):
        return first
    latest = max(
        (first, *others), key=lambda r: (bool(r.replaced_by), r.replaced_by in ids, repr(r))
    )
    texts = zip(*(each.learning for each in copies), strict=True)
    merged = latest._replace(learning=Learning(*(reduce(common, each) for each in texts)))
    return merged if merged == first else _admitted(merged)


def _admitted(record: Record) -> Record:
    return record._replace(learning=admit_learning(record.learning)).with_unknown(admit_text)
