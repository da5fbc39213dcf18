"""Erasing for good: from the archive, from all that was made from it, and from future reseeds."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pipeline import folders, health
from pipeline.archive import store
from pipeline.files import clear_partial_files
from pipeline.learnings import kept, upkeep
from pipeline.palace import shelf
from pipeline.privacy import erasures
from pipeline.privacy.erasures import Erasures
from pipeline.privacy.targets import Loss, Target, cut
from pipeline.steps import remnants, spans, traces


class Plan(NamedTuple):
    target: Target
    losses: Sequence[Loss] = ()
    learnings: Sequence[kept.Kept] = ()  # that go, or that lose the text
    damaged_files: Sequence[Path] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.losses or self.learnings or self.damaged_files)

    def besides(self, shown: int) -> list[tuple[int, str]]:
        """What goes beside the first few sessions, as numbers and nouns."""
        amounts = (
            (len(self.losses) - shown, "more session"),
            (len(self.learnings), "private or replaced learning"),
            (len(self.damaged_files), "damaged file"),
        )
        return [amount for amount in amounts if amount[0] > 0]


def plan(target: Target) -> Plan:
    """What would go. Nothing is changed."""
    losses = [loss for session in store.sessions() if (loss := cut(session, target)[0]).exchanges]
    by_key = {loss.key: loss for loss in losses}
    learnings = [
        record
        for record in kept.read()
        if _is_lost(record, target, by_key.get(record.session))
        or record.learning.with_texts(target.without_text) != record.learning
    ]
    return Plan(target, losses, learnings, remnants.damaged_files_with(target))


def carry_out(planned: Plan) -> set[str]:
    """Erase, and return the keys of the sessions to hand to `tasks.clean_up`."""
    target = planned.target
    # The ledger comes first, so that from here on no capture can bring anything back.
    if target.span:
        spans.bar(target.span)
    erasures.record(
        Erasures(
            target.sessions.union(*(loss.erasures.sessions for loss in planned.losses)),
            target.copies.union(*(loss.erasures.exchanges for loss in planned.losses)),
        )
    )
    # Look again: a capture may have stored more while the person read the preview.
    store.wait_for_writers()
    again = plan(target)
    seen = {loss.key: loss.erasures for loss in planned.losses}
    _erase_learnings(again)
    for path in again.damaged_files:
        path.unlink(missing_ok=True)
    clear_partial_files(folders.home(), and_below=True)
    shelf.retire_orphans(store.stamps().keys())
    remnants.retire_lost_segments(loss.key for loss in again.losses)
    health.forget_messages()
    traces.ask_for_purge()
    # The session that was named goes last, so that after a crash it can be named again.
    for loss in sorted(again.losses, key=lambda loss: loss.key in target.sessions):
        if loss.erasures != seen.get(loss.key):
            erasures.record(loss.erasures)
        _erase_from(loss.key, target)
    return {loss.key for loss in again.losses}


def _erase_from(key: str, target: Target) -> None:
    with store.locked(key):
        if session := store.load(key):
            left = cut(session, target)[1]
            with traces.removed(key, left):
                store.save(left) if left else store.remove(session)


def _is_lost(record: kept.Kept, target: Target, loss: Loss | None) -> bool:
    """`loss` is that of the session that the learning was filed from, which may be a fork."""
    if target.span and target.span.covers(f"{record.learning.date}T12:00", record.project):
        return True
    if loss is None or target.text:
        return False
    if loss.is_whole:
        return True
    prompts = (
        exchange.prompt
        for session in store.sessions([loss.key])
        for position, exchange in enumerate(session.exchanges)
        if position in loss.positions
    )
    return any(_words(record.learning.decision) in _words(prompt) for prompt in prompts)


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _erase_learnings(planned: Plan) -> None:
    if not planned.target.text:
        with kept.editing() as records:
            records[:] = [each for each in records if each not in planned.learnings]
    upkeep.rewrite_stored(planned.target.without_text)
