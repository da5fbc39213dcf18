"""Sessions in and out. A computer sends one unless another's subfolder has all of it already.

So a chat is in the folder once, and whoever has it fills the gap if that subfolder goes.
"""

import json
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from pipeline import notices, settings
from pipeline.archive import pinned, projects, store
from pipeline.archive.merge import is_copy_of
from pipeline.base import folders
from pipeline.base.errors import UserError
from pipeline.base.files import delete, write_private
from pipeline.ingest.mirror import files
from pipeline.ingest.mirror.files import Sent, Subfolder, TooNew, Unreadable
from pipeline.ingest.mirror.gate import Gate
from pipeline.model.project import UNASSIGNED, Project
from pipeline.model.session import ERASED, Session
from pipeline.privacy import reconciling
from pipeline.privacy.admit import Mirrored, admit_mirrored
from pipeline.views.table import Views

_HELD_BACK = "held back "


class Memo:
    """What has been looked at, as stamps. Losing it only costs time."""

    def __init__(self) -> None:
        self._saved = "{}"
        with suppress(OSError, ValueError):
            text = self._path().read_text("utf-8")
            self._saved = text if all(map(_is_table, dict(json.loads(text)).values())) else "{}"
        self._tables: dict[str, dict[str, str]] = json.loads(self._saved)

    def __getitem__(self, name: str) -> dict[str, str]:
        return self._tables.setdefault(name, {})

    def save(self) -> None:
        if (text := json.dumps(self._tables)) != self._saved:
            write_private(self._path(), text, durable=False)

    @staticmethod
    def _path() -> Path:
        return folders.derived() / "mirror.json"


class Receiver:
    def __init__(self, gate: Gate, memo: Memo, problems: list[str]) -> None:
        self.gate, self.memo, self.problems = gate, memo, problems
        self.changed: set[str] = set()
        self.with_activity = settings.load().activity

    def receive(self, subfolder: Subfolder, revision: float) -> None:
        """`revision` is that of its ledger, as far as it has arrived."""
        for key, mark, session in self._unread(subfolder, revision):
            with _noting(self.problems):
                is_open = self._store(session)
                is_here = is_open and store.stamps([key])
                self.memo[subfolder.name][key] = mark if is_here else self._refusal(mark)

    def preview(
        self, subfolder: Subfolder, is_wanted: Callable[[Session], bool]
    ) -> Iterator[Session]:
        """The wanted sessions as `receive` would leave them."""
        for _, _, session in self._unread(subfolder, float("inf")):
            with _noting(self.problems):
                if is_wanted(session):
                    archived = store.load(_key_here(session))
                    found = self._admit(session, archived)[0].admitted.session
                    yield from [found] if found.exchanges else []

    def seen(self, key: str, stamp: str) -> str:
        """A session is read again once its file here was damaged, or `activity` is switched."""
        return f"{stamp} {self._damaged.count(key)}{self.with_activity:d}"

    def _unread(self, subfolder: Subfolder, revision: float) -> Iterator[tuple[str, str, Session]]:
        read, stamps = self.memo[subfolder.name], subfolder.stamps()
        for key in read.keys() - stamps.keys():
            del read[key]
        for key, stamp in stamps.items():
            mark, before = self.seen(key, stamp), read.get(key)
            if (before == mark and key in self._keys) or before == self._refusal(mark):
                continue
            with _noting(self.problems):
                session, after = subfolder.read(key)
                if after > revision:
                    raise files.not_whole(subfolder.ledger)
                yield key, mark, session

    def _refusal(self, mark: str) -> str:
        return f"{mark} {self.gate.checksum}"

    @cached_property
    def _keys(self) -> set[str]:
        return store.keys()

    @cached_property
    def _damaged(self) -> list[str]:
        return ["/".join(path.name.split(".")[:2]) for path in folders.damaged().glob("*")]

    def _admit(self, copy: Session, archived: Session | None) -> tuple[Mirrored, bool]:
        key = self.gate.id_of(copy.project)
        is_open = self.gate.lets_in(copy)
        if archived and archived.project in self.gate.projects:
            is_open = is_open and self.gate.lets_out(archived)
        copy = copy._replace(project=key, wing=self.gate.wing_of(key))
        copy = copy if self.with_activity else copy.without_activity()
        return admit_mirrored(copy, archived, may_add=is_open), is_open

    def _store(self, copy: Session) -> bool:
        with store.locked(key := _key_here(copy)):
            archived = store.load_or_set_aside(key)
            (admitted, takes_text_back), is_open = self._admit(copy, archived)
            session = admitted.session
            if session.exchanges and session != archived:
                if archived and takes_text_back:
                    notices.forget(key)
                    has_moved = archived.project != session.project
                    with Views().removing(archived, None if has_moved else session):
                        store.save(admitted)
                else:
                    store.save(admitted)
                # A pin may have come ahead of its exchange, so pins move only when exchanges do.
                if archived and _moments(archived) != _moments(session)[: len(archived.exchanges)]:
                    pinned.follow(archived, session)
                self.changed.add(session.key)
        return is_open


class Sender:
    def __init__(self, own: Subfolder, others: Collection[Subfolder], receiver: Receiver) -> None:
        self.own, self.receiver = own, receiver
        self.gate, self.problems = receiver.gate, receiver.problems
        self.read, self.done = receiver.memo[own.name], receiver.memo["sent"]
        self.holders = {other: other.keys() for other in others}
        self.present = own.stamps()
        self.to_write: list[str] = []
        self.to_delete: list[str] = []

    def plan(self) -> None:
        stamps = store.stamps()
        for key in self.done.keys() - stamps.keys():
            del self.done[key]
        for key, stamp in stamps.items():
            state = self._state(key, stamp)
            if self.done.get(key, "").removeprefix(_HELD_BACK) != state:
                with _noting(self.problems):
                    self._decide(key, state)
        for key in self.present.keys() - stamps.keys():
            with _noting(self.problems):
                self.to_delete += [key] * self._is_spent(key)

    def held_back(self) -> set[str]:
        return {key for key, state in self.done.items() if state.startswith(_HELD_BACK)}

    def carry_out(self, revision: int) -> None:
        for key in self.to_delete:
            delete(self.own.file_of(key))
            del self.present[key]
        for key in self.to_write:
            stamp = store.stamps([key]).get(key, "")
            if session := store.load(key):
                self.own.write(Sent(self.gate.as_sent(session), revision))
                self.present[key] = files.stamp(self.own.file_of(key))
                self.read[key] = self.receiver.seen(key, self.present[key])
                self.done[key] = self._state(key, stamp)

    def _state(self, key: str, stamp: str) -> str:
        holders = "".join(other.name[-8:] for other, keys in self.holders.items() if key in keys)
        return f"{stamp} {self.present.get(key) or holders} {self.gate.checksum}"

    def _decide(self, key: str, state: str) -> None:
        if not (session := store.load(key)):
            return
        if session.project not in self.gate.projects:
            _record_project(session)  # it has a name, and goes, at the next run
            return
        before = self._before(key)
        if not self.gate.lets_out(session):
            self.to_delete += [key] * (key in self.present)
            self.done[key] = _HELD_BACK + ("" if key in self.present else state)
        elif self.gate.as_sent(session) == before or self._is_sent_by_another(session):
            self.done[key] = state
        elif not before or self._has_been_read(key):  # else it may have what we lack
            self.done.pop(key, None)
            self.to_write.append(key)

    def _before(self, key: str) -> Session | None:
        """What our subfolder has. Raises `TooNew`."""
        try:
            return self.own.read(key).session if key in self.present else None
        except TooNew:
            raise
        except Unreadable:
            return None

    def _has_been_read(self, key: str) -> bool:
        return self.read.get(key, "").startswith(f"{self.present[key]} ")

    def _is_sent_by_another(self, session: Session) -> bool:
        """Never one that we have sent: two computers could each leave it to the other."""
        for other, keys in () if session.key in self.present else self.holders.items():
            with suppress(Unreadable):
                if session.key in keys and _has_all(other.read(session.key).session, session):
                    return True
        return False

    def _is_spent(self, key: str) -> bool:
        """Whether a file without a session here was erased, or merged under another name."""
        erased = reconciling.all_erased()
        if key in erased.sessions:
            return True
        session = self.own.read(key).session
        is_merged = self._has_been_read(key) and bool(store.stamps([_key_here(session)]))
        return is_merged or not reconciling.without_erased(session, erased).exchanges


def _has_all(theirs: Session, ours: Session) -> bool:
    """But for secrets that only our rules remove: those rules are not theirs."""
    if not any(each.activity for each in ours.exchanges):
        theirs = theirs.without_activity()
    marks = [[each.marks for each in session.exchanges] for session in (ours, theirs)]
    own, others = ours.texts(), theirs.texts()
    return (
        marks[0] == marks[1]
        and len(own) == len(others)
        and (theirs.project != UNASSIGNED or ours.project == UNASSIGNED)
        and all(
            is_copy_of(text, other) and text.count(ERASED) == other.count(ERASED)
            for text, other in zip(own, others, strict=True)
        )
    )


def _record_project(session: Session) -> None:
    """The ledger may have lost it."""
    if session.project not in projects.known():
        remote = session.remote if session.remote == session.project else ""
        projects.register(Project(session.project, session.wing, remote=remote))


def _key_here(session: Session) -> str:
    return store.key_for(session.host, (session.id, *session.aliases))


def _moments(session: Session) -> list[tuple[str, str]]:
    return [(each.id, each.time) for each in session.exchanges]


def _is_table(value: object) -> bool:
    return isinstance(value, dict)


@contextmanager
def _noting(problems: list[str]) -> Iterator[None]:
    """One file's fault stops no other."""
    try:
        yield
    except UserError as error:
        problems.append(str(error))
