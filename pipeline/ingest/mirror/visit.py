"""One visit to the folder: reading what is there, or writing our own subfolder."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cached_property
from pathlib import Path

from pipeline.archive import ledger, store
from pipeline.base import times
from pipeline.base.errors import UserError
from pipeline.base.files import delete
from pipeline.base.locks import lock
from pipeline.ingest import learnings
from pipeline.ingest.mirror import choices, files, marks, membership
from pipeline.ingest.mirror.files import Fields, Subfolder, TooNew, Unreadable
from pipeline.ingest.mirror.gate import Gate
from pipeline.ingest.mirror.membership import Computer
from pipeline.ingest.mirror.sessions import Memo, Receiver, Sender
from pipeline.learnings import stored
from pipeline.model.session import Session
from pipeline.privacy import erasures, rules_in_force
from pipeline.privacy.erasures import Span

SIGN_OF_LIFE = timedelta(hours=6)  # after which a run with nothing to send still writes its record


@contextmanager
def visiting(folder: Path) -> Iterator["Visit"]:
    with lock("mirror"):
        visit = Visit(folder)
        try:
            yield visit
        finally:
            visit.memo.save()


class Visit:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise UserError(
                f"The mirror's folder {folder} is not there. Nothing is lost: it catches up once "
                "it is back. `palace-keeper mirror --stop` ends it."
            )
        self.problems: list[str] = []  # of single files
        self.memo, self.installation = Memo(), membership.installation()
        self.record: Fields = {}
        if self.installation.name:
            self.record = self._own(Subfolder(folder / self.installation.name).record, "computer")
        ticket = self.record.get("ticket", "")
        if not self.installation.name or self.installation.was_copied(ticket):
            self.installation, self.record = membership.renamed(), {}
        self.own = Subfolder(folder / self.installation.name)
        self.others = [each for each in files.subfolders(folder) if each != self.own]

    # Reading

    def receive(self) -> set[str]:
        """Returns the keys of the sessions that changed. New marks are left `pending`."""
        ledgers, gate = list(self._ledgers.values()), self._gate()
        # What bars and what shields comes before any text.
        marks.take_in([page["erased"] for page in ledgers], gate)
        chosen = [page["choices"] for page in ledgers]
        choices.merge_isolation(chosen, gate.projects)
        choices.merge_private(chosen)
        learnings.add_filed([name for page in ledgers for name in page["filed"]])
        records = (stored.record_of(each) for page in ledgers for each in page["learnings"])
        learnings.merge(
            [each._replace(project=gate.id_of(each.project)) for each in records],
            [uid for page in ledgers for uid in page["removed"]],
        )
        receiver = Receiver(gate, self.memo, self.problems)
        for other in self.others:
            if page := self._ledgers.get(other.ledger):
                receiver.receive(other, page["revision"])
        # Our own is the backup of a file that was lost here. What is wrong in it, `send` mends.
        receiver.problems = []
        receiver.receive(self.own, float("inf"))
        choices.merge_pins(chosen)
        self._note_computers()
        return receiver.changed

    def preview(self, is_wanted: Callable[[Session], bool]) -> Iterator[Session]:
        """The wanted sessions that `receive` would change. Nothing is written."""
        receiver = Receiver(self._gate(dry_run=True), self.memo, self.problems)
        for other in self.others:
            yield from receiver.preview(other, is_wanted)

    def chats_at_stake(self) -> int:
        """How many would lose something, here or elsewhere, to spans that one side erased alone."""
        gate = self._gate(dry_run=True)
        theirs, ours = marks.spans_not_shared([p["erased"] for p in self._ledgers.values()], gate)
        keys = {each.key for each in (store.sessions() if theirs else ()) if _is_in(each, theirs)}
        for other in self.others if ours else ():
            for key in other.stamps():
                with suppress(Unreadable):
                    sent = other.read(key).session
                    if _is_in(sent._replace(project=gate.id_of(sent.project)), ours):
                        keys.add(key)
        return len(keys)

    def _gate(self, *, dry_run: bool = False) -> Gate:
        described = (each for page in self._ledgers.values() for each in page["projects"])
        return Gate(described, dry_run=dry_run)

    @cached_property
    def _ledgers(self) -> dict[Path, Fields]:
        found = {}
        for each in (*self.others, self.own):
            for path in (each.ledger, *each.ledger_copies()):
                try:
                    found[path] = self._read(path, "ledger")
                except Unreadable as error:
                    self.problems += [str(error)] * (each != self.own)
        return found

    def _read(self, path: Path, part: str) -> Fields:
        checked, name, stamp = self.memo["checked"], "/".join(path.parts[-2:]), files.stamp(path)
        fields = files.read(path, part="" if checked.get(name) == stamp else part)
        checked[name] = stamp
        return fields

    def _own(self, path: Path, part: str) -> Fields:
        """Nothing, if it can be written anew."""
        try:
            return self._read(path, part)
        except TooNew:
            raise
        except Unreadable:
            return {}

    def _note_computers(self) -> None:
        known, now, found = {each.name: each for each in membership.computers()}, times.now(), []
        for other in self.others:
            computer = known.get(other.name, Computer(other.name))
            try:
                record = self._read(other.record, "computer")
                if (written := record["time"]) != computer.written:
                    is_plausible = computer.heard < times.normalise(written) <= now
                    heard = times.normalise(written) if is_plausible else now
                    computer = computer._replace(heard=heard, written=written)
                computer = computer._replace(erasures=record["erasures"])
            except Unreadable as error:
                self.problems.append(str(error))
            found.append(computer)
        membership.note(computers=found)

    # Writing

    def send(self) -> int:
        """Returns how many sessions it wrote."""
        gate, before = Gate(), self._own(self.own.ledger, "ledger")
        marks.take_in([], gate)
        choices.merge_isolation([], gate.projects)
        choices.merge_private([])
        choices.merge_pins([])
        sender = Sender(self.own, self.others, Receiver(gate, self.memo, self.problems))
        sender.plan()
        if sender.to_write and not rules_in_force.are_current():
            sender.to_write.clear()
            self.problems.append("Chats wait for changed scrub rules. Run `palace-keeper scrub`.")
        page = _ledger(gate, sender.held_back())
        is_changed = any(before.get(part) != value for part, value in page.items())
        known = ledger.read(membership.PAGE).get("revision", 0)
        revision = max(known, before.get("revision", 0))
        if is_changed or revision != before.get("revision"):
            self._take_ticket()
            membership.note(revision=(revision := revision + 1))
            files.write(self.own.ledger, page | {"revision": revision})
            self.memo["checked"][f"{self.own.name}/ledger.json"] = files.stamp(self.own.ledger)
        elif sender.to_write or sender.to_delete or self._is_silent():
            self._take_ticket()
        for copy in self.own.ledger_copies():
            with suppress(Unreadable):
                self._read(copy, "ledger")
                delete(copy)
        sender.carry_out(revision)
        self.own.tidy()
        is_done = not (marks.pending() or self.problems)
        carried_out = marks.checksum() if is_done else self.record["erasures"]
        self._write_record(sessions=len(sender.present), erasures=carried_out)
        return len(sender.to_write)

    def computer_named(self, name: str) -> Subfolder:
        """By its subfolder's name, or the start of that."""
        starting = [each for each in self.others if name and each.name.startswith(name.lower())]
        found = [each for each in starting if each.name.startswith(f"{name.lower()}.")] or starting
        if len(found) == 1:
            return found[0]
        if name == self.own.name:
            raise UserError(f"{name} is this computer. To leave the mirror, use --stop.")
        names = ", ".join(each.name for each in found or self.others) or "none"
        raise UserError(f"No one other computer is called {name!r}. The mirror has: {names}.")

    def forget(self, retired: Subfolder) -> int:
        """Take its chats over, once they are received. Returns how many sessions that wrote."""
        try:
            self._check_all_is_here(retired)
        except UserError as error:
            advice = f"So {retired.name} is not forgotten. To do without, delete its folder."
            raise UserError(f"{error} {advice}") from None
        self.others.remove(retired)
        written = self.send()
        if self.problems:
            raise UserError(self.problems[0])
        self.own.remove(retired)
        self._note_computers()
        return written

    def _check_all_is_here(self, retired: Subfolder) -> None:
        page, stamps = self._read(retired.ledger, "ledger"), retired.stamps()
        if len(stamps) < self._read(retired.record, "computer")["sessions"]:
            raise files.not_whole(retired.path)
        gate, taken = Gate(page["projects"]), {r.uid for r in stored.read()} | stored.removed()
        is_closed = any(
            each["uid"] not in taken and not gate.id_of(each["project"])
            for each in page["learnings"]
        )
        for key, stamp in stamps.items():
            session = retired.read(key).session
            if not self.memo[retired.name].get(key, "").startswith(f"{stamp} "):
                raise files.not_whole(retired.file_of(key))
            if not gate.lets_in(session) and not erasures.is_erased(key):
                is_closed = True
        if is_closed:
            raise UserError(f"{retired.path} has a project that may not come to this computer.")

    def _is_silent(self) -> bool:
        last = times.normalise(self.record.get("time"))
        return not last or abs(times.parse(times.now()) - times.parse(last)) > SIGN_OF_LIFE

    def _take_ticket(self) -> None:
        offering = self.installation.offering(self.record.get("ticket", ""))
        membership.keep(offering)
        self.record = {"sessions": 0, "erasures": ""} | self.record
        self._write_record(ticket=offering.offered, time=times.now())
        self.installation = offering._replace(ticket=offering.offered)
        membership.keep(self.installation)

    def _write_record(self, **facts: object) -> None:
        if self.record | facts != self.record:
            self.record |= facts
            files.write(self.own.record, self.record)
            self.memo["checked"][f"{self.own.name}/computer.json"] = files.stamp(self.own.record)


def _is_in(session: Session, spans: list[Span]) -> bool:
    return any(span.holds(session, n) for span in spans for n in range(len(session.exchanges)))


def _ledger(gate: Gate, held_back: set[str]) -> Fields:
    page = {
        "projects": gate.described(),
        "erased": marks.outgoing(),
        "learnings": learnings.with_times(gate.learnings_sent(stored.named())),
        "removed": sorted(stored.removed()),
        "filed": [name for name in learnings.filed() if name.partition("@")[0] not in held_back],
        "choices": choices.outgoing(held_back),
    }
    return dict(json.loads(json.dumps(page)))
