"""The learnings in our own folder: private ones, replaced ones, and the rows of logs as last read.

Hooks load this.
"""

import os
import re
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pipeline.archive import ledger
from pipeline.base.errors import UserError
from pipeline.learnings.log import places, snapshot
from pipeline.model.learning import Audience, KnownLearning, Learning
from pipeline.privacy.scope import Scope, visible_projects

if TYPE_CHECKING:
    from pipeline.learnings.log.logfile import LogFile
    from pipeline.privacy.erasures import Erasures

PAGE = "learnings"


class Record(NamedTuple):
    project: str  # where it was saved
    audience: Audience
    learning: Learning
    replaced_by: str = ""
    session: str = ""  # the key of the one that it was filed from
    uid: str = ""  # its name on every computer, from when it first leaves this one
    unknown: tuple[tuple[str, Any], ...] = ()  # the fields of a later release, which travel on

    @property
    def known(self) -> KnownLearning:
        return KnownLearning.of(self.learning, self.audience, self.replaced_by)

    def with_unknown(self, change: Callable[[str], str]) -> "Record":
        """A copy with `change` applied to each unknown field that is a text."""
        fields = ((name, change(v) if isinstance(v, str) else v) for name, v in self.unknown)
        return self._replace(unknown=tuple(fields))

    def was_said_in(self, prompts: Iterable[str]) -> bool:
        return any(_words(self.learning.decision) in _words(prompt) for prompt in prompts)

    def is_erased_by(self, erased: "Erasures") -> bool:
        """By marks from another computer. Without a time, a span must cover all of its day."""
        from pipeline.base.dates import period

        spans = [s for s in erased.spans if not (s.project and self.audience == "all-projects")]
        try:
            said = spans and times().get(time_key(self.learning))
            start, end = period(said or self.learning.date) if spans else ("", "")
        except (ValueError, OverflowError):
            spans = []
        covering = (span.covers(start, self.project) and end <= span.until for span in spans)
        return self.session in erased.sessions or any(covering)


def read() -> list[Record]:
    return _decode(ledger.read(PAGE))


@contextmanager
def editing() -> Iterator[list[Record]]:
    with ledger.editing(PAGE) as entries:
        records = _decode(entries)
        before = {record.uid for record in records if record.uid}
        yield records
        if records or entries:
            entries["learnings"] = list(map(fields_of, records))
        _note_removed(entries, before.difference(record.uid for record in records))


def named() -> list[Record]:
    """All, each with a `uid`."""
    with editing() as records:
        records[:] = [each._replace(uid=each.uid or os.urandom(8).hex()) for each in records]
    return records


def removed() -> set[str]:
    """The `uid` of each that has gone, so that no other computer brings it back."""
    return set(ledger.read(PAGE).get("removed", ()))


def record_removed(uids: Collection[str]) -> None:
    with ledger.editing(PAGE) as entries:
        _note_removed(entries, uids)


def _note_removed(entries: dict[str, Any], uids: Collection[str]) -> None:
    if uids:
        entries["removed"] = sorted({*uids, *entries.get("removed", ())})


def fields_of(record: Record) -> dict[str, Any]:
    fields = record._asdict() | {"learning": record.learning._asdict()}
    if not record.uid:
        del fields["uid"]  # the first release can read it then
    unknown = dict(fields.pop("unknown"))
    return fields | unknown


def record_of(fields: dict[str, Any]) -> Record:
    known = {name: fields[name] for name in Record._fields if name in fields}
    unknown = tuple(sorted(item for item in fields.items() if item[0] not in known))
    known.update(learning=Learning(**fields["learning"]), unknown=unknown)
    return Record(**known)


def times() -> dict[str, str]:
    """When each learning was last said, by `time_key`. A row has only its day."""
    return dict(ledger.read(PAGE).get("times", {}))


def time_key(learning: Learning | KnownLearning) -> str:
    """Half of the id tells a day's learnings apart, and gives no erased text away."""
    return f"{learning.date[:10]} {learning.id[:4]}"


def note_times(said: Iterable[tuple[Learning, str]]) -> None:
    """They are kept beside the records, whose fields the first release must know."""
    with ledger.editing(PAGE) as entries:
        for learning, time in said:
            if time > entries.get("times", {}).get(key := time_key(learning), ""):
                entries.setdefault("times", {})[key] = time


def remove_filed_from(key: str) -> None:
    with editing() as records:
        records[:] = [record for record in records if record.session != key]


def rewrite(change: Callable[[str], str], projects: Container[str] | None = None) -> int:
    """Apply `change` to these projects' learnings, or all. Returns how many it changed."""
    snapshot.rewrite_all(change)
    with editing() as records:
        before = [record.learning for record in records]
        after = [
            old.with_texts(change)._replace(date=old.date)
            if projects is None or record.project in projects
            else old
            for record, old in zip(records, before, strict=True)
        ]
        ids = {old.id: new.id for old, new in zip(before, after, strict=True)}
        records[:] = [
            record.with_unknown(change)._replace(
                learning=new, replaced_by=ids.get(record.replaced_by, record.replaced_by)
            )
            for record, new in zip(records, after, strict=True)
        ]
    return sum(old != new for old, new in zip(before, after, strict=True))


def seen_from(scope: Scope, records: list[Record]) -> list[Record]:
    projects = visible_projects(scope)
    return [
        record
        for record in records
        if record.audience == "all-projects" or record.project in projects
    ]


def _decode(entries: dict[str, Any]) -> list[Record]:
    return list(map(record_of, entries.get("learnings", ())))


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def learnings_for(scope: Scope, host: str = "") -> list[KnownLearning]:
    """Oldest first, replaced ones included."""
    if scope.settings.excluded:
        return []
    log = places.log_path(scope)
    rows = snapshot.learnings_of(log) if log else []
    known = joined(rows, seen_from(scope, read()))
    if log and rows and places.is_loaded_in_this_chat(log, Path(scope.project.root), host):
        loaded = {row.id for row in rows}
        return [learning._replace(is_loaded=learning.id in loaded) for learning in known]
    return known


def current(scope: Scope) -> list[KnownLearning]:
    """As `learnings_for`, but from the log as it is now, which is too slow for a hook."""
    return with_rows_of(scope, read_log(scope))


def read_log(scope: Scope) -> "LogFile | None":
    from pipeline.learnings.log import logfile  # with the parser and the scrubber

    if scope.settings.excluded:
        reason = "Your settings exclude this project, so it has no learnings."
        raise UserError(" ".join([reason, *scope.settings.warnings]))
    path = places.log_path(scope)
    return logfile.read(path) if path else None


def with_rows_of(scope: Scope, file: "LogFile | None") -> list[KnownLearning]:
    return joined((row.learning for row in (file.rows if file else ())), seen_from(scope, read()))


def joined(rows: Iterable[Learning], records: Iterable[Record]) -> list[KnownLearning]:
    """Each learning once. A replaced row that is back in the table, as after a revert, holds."""
    everything = [KnownLearning.of(row, "repository") for row in rows]
    everything += sorted((record.known for record in records), key=lambda k: bool(k.replaced_by))
    unique: dict[str, KnownLearning] = {}
    for learning in everything:
        unique.setdefault(learning.id, learning)
    said = times() if len(unique) > 1 else {}
    return sorted(unique.values(), key=lambda each: (each.date, said.get(time_key(each), "")))
