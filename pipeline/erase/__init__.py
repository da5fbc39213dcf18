"""Erasing for good: from the archive, from its views, and from future reseeds."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from pipeline import health, notices, settings
from pipeline.archive import projects, store
from pipeline.base import folders
from pipeline.base.files import clear_partial_files
from pipeline.erase import conflicts, damaged, elsewhere, spans
from pipeline.erase.unimported import Unimported, look_for
from pipeline.ingest import tally
from pipeline.ingest.convert import Converter
from pipeline.ingest.job import Report
from pipeline.learnings import stored
from pipeline.model.session import Session
from pipeline.privacy import activity, erasures, rereading
from pipeline.privacy.admit import admit_remains
from pipeline.privacy.erasures import Erasures
from pipeline.privacy.targets import Loss, Target, cut
from pipeline.views.palace import record
from pipeline.views.palace.program import own_palace
from pipeline.views.table import Views, ask_for_purge


class Plan(NamedTuple):
    target: Target
    losses: Sequence[Loss] = ()
    learnings: Sequence[stored.Record] = ()  # that go, or that lose the text
    damaged_files: Sequence[Path] = ()
    hosts_have: Unimported = Unimported()
    unimported: Sequence[Loss] = ()  # of a span's chats that the archive lacks, and now never gets
    longer_words: Sequence[tuple[str, int]] = ()  # of which the text would take a part, how often

    @property
    def is_empty(self) -> bool:
        return not (self.losses or self.learnings or self.damaged_files or self.unimported)

    def besides(self, shown: int) -> list[tuple[int, str]]:
        """What goes beside the first few sessions, as numbers and nouns."""
        amounts = (
            (len(self.losses) - shown, "more session"),
            (len(self.unimported), "unimported chat"),
            (len(self.learnings), "private or replaced learning"),
            (len(self.damaged_files), "damaged file"),
        )
        return [amount for amount in amounts if amount[0] > 0]

    @property
    def warnings(self) -> list[str]:
        return [
            f"Could not look in {path}: {reason} Erase again once it can be read."
            for path, reason in self.hosts_have.unreadable
        ]


def plan(target: Target) -> Plan:
    """What would go, also of what hosts have and we have yet to import. Nothing is written."""
    hosts_have = look_for(target)
    if target.text:
        return _plan(target, hosts_have.sessions)._replace(hosts_have=hosts_have)
    new = (each for key, each in hosts_have.sessions.items() if not store.stamps([key]))
    unimported = [loss for session in new if (loss := cut(session, target)[0]).exchanges]
    kept = {loss.key: hosts_have.sessions[loss.key] for loss in unimported}
    hosts_have = Unimported(kept, unreadable=hosts_have.unreadable)  # to show, and not to import
    return _plan(target, {})._replace(hosts_have=hosts_have, unimported=unimported)


def _plan(target: Target, newer: Mapping[str, Session]) -> Plan:
    """With these sessions in place of their archived copies."""
    losses, longer_words = dict[str, Loss](), Counter[str]()
    for session in chain(store.sessions(sorted(store.stamps().keys() - newer)), newer.values()):
        if (loss := cut(session, target)[0]).exchanges:
            losses[loss.key] = loss
            longer_words.update(chain.from_iterable(map(target.longer_words, session.texts())))
    learnings = [
        record
        for record in stored.read()
        if _is_lost(record, target, losses.get(record.session))
        or record.learning.with_texts(target.without_text) != record.learning
    ]
    longer_words.update(target.longer_words(" ".join(chain(*(r.learning for r in learnings)))))
    files = damaged.damaged_files_with(target)
    inside = longer_words.most_common()
    return Plan(target, sorted(losses.values()), learnings, files, longer_words=inside)


def carry_out(planned: Plan) -> set[str]:
    """Erase, and return the keys of the sessions to hand to `tasks.clean_up`."""
    target = planned.target
    keys = conflicts.fold_all() | _import(planned.hosts_have.transcripts)
    keys |= elsewhere.catch_up()
    if keys:
        planned = _plan(target, {})
    # The ledger comes first, so that from here on no capture can bring anything back.
    if target.span:
        spans.bar(target.span)
    if target.activity:
        activity.bar(target.activity, store.sessions())
    if target.text:
        rereading.record_text_erased()
    erasures.record_whole(target.copies)
    erasures.record(
        Erasures(
            target.sessions.union(*(loss.erasures.sessions for loss in planned.losses)),
            target.copies.union(*(loss.erasures.exchanges for loss in planned.losses)),
        )
    )
    # Look again: a capture may have stored more while the person read the preview.
    store.wait_for_writers()
    again = _plan(target, {})
    seen = {loss.key: loss.erasures for loss in planned.losses}
    _erase_learnings(again)
    for path in again.damaged_files:
        path.unlink(missing_ok=True)
    clear_partial_files(folders.home(), and_below=True)
    views = Views()
    if not target.activity:  # nothing can tell any more whose or of when they are
        views.remove_orphans(lambda text: True)
    health.rewrite(target.without_text)
    ask_for_purge()
    # The session that was named goes last, so that after a crash it can be named again.
    for loss in sorted(again.losses, key=lambda loss: loss.key in target.sessions):
        if loss.erasures != seen.get(loss.key):
            erasures.record(loss.erasures)
        _erase_from(loss.key, target, views)
    return keys | {loss.key for loss in again.losses}


def _import(transcripts: Iterable[Path]) -> set[str]:
    """The ledger knows a text only by where it stands, so the archive must hold those places."""
    report, converter = Report(), Converter()
    for path in transcripts:
        tally.convert(report, converter, path)
    return report.changed


def _erase_from(key: str, target: Target, views: Views) -> None:
    notices.forget(key)
    with store.locked(key):
        if session := store.load(key):
            remains = admit_remains(session, target)
            with views.removing(session, remains.session if remains else None):
                if remains:
                    store.save(remains)
                else:
                    stored.remove_filed_from(key)
                    store.remove(session)


def _is_lost(record: stored.Record, target: Target, loss: Loss | None) -> bool:
    """`loss` is that of the session that the learning was filed from, which may be a fork."""
    if target.span and target.span.project and record.audience == "all-projects":
        return False  # it was only saved there
    if target.span and target.span.covers(f"{record.learning.date}T12:00", record.project):
        return True
    if loss is None or target.text or target.activity:
        return False
    if loss.is_whole:
        return True
    prompts = (
        exchange.prompt
        for session in store.sessions([loss.key])
        for position, exchange in enumerate(session.exchanges)
        if position in loss.positions
    )
    return record.was_said_in(prompts)


def _erase_learnings(planned: Plan) -> None:
    if not planned.target.text:
        with stored.editing() as records:
            records[:] = [each for each in records if each not in planned.learnings]
    stored.rewrite(planned.target.without_text)


NAMED = 5


class Staying(NamedTuple):
    notes: list[str]
    needs_purge: bool  # of MemPalace's own files


def what_stays(target: Target, losses: Iterable[Loss]) -> Staying:
    palace = own_palace(settings.load())
    notes = ["The hosts' own transcripts, and logs in repositories, are as they were."]
    notes += elsewhere.what_stays(target)
    if target.activity:
        return Staying([*notes, "Set `activity: false` to keep none from now on."], False)
    notes += names_that_keep(target.without_text)
    if record.load(palace).left_to_others.keys() & {loss.key for loss in losses}:
        notes.append("Drawers that others filed for these chats remain: delete them in MemPalace.")
    return Staying(notes, record.has_drawers(palace))


def names_that_keep(remove: Callable[[str], str]) -> list[str]:
    """Of the projects and sessions that are known by a name from which this would remove text."""
    masked = []
    for checkouts in projects.known().values():
        names = (
            name for each in checkouts for name in (each.id, each.remote, each.root, each.wing)
        )
        masked += [remove(name) for name in names if remove(name) != name][:1]
    ids = (key.partition("/")[2] for key in store.stamps())
    masked += [f"session {remove(name)}" for name in ids if remove(name) != name]
    if not masked:
        return []
    more = f" and {len(masked) - NAMED} more" if masked[NAMED:] else ""
    return [
        "Names are not changed, since chats are filed under them. These keep the text, in the "
        f"archive, the index and MemPalace: {', '.join(masked[:NAMED])}{more}."
    ]
