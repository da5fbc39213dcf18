"""Erasing for good: from the archive, from all that was made from it, and from future reseeds."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pipeline import folders, health, times
from pipeline.archive import store
from pipeline.files import clear_partial_files
from pipeline.learnings import kept, upkeep
from pipeline.palace import shelf
from pipeline.privacy import erasures
from pipeline.privacy.erasures import Erasures, Span
from pipeline.privacy.gate import without_retellings
from pipeline.session import ERASED, Exchange, Session
from pipeline.steps import traces

SHORTEST_TEXT = 3  # a shorter one would take far too much


@dataclass(frozen=True)
class Target:
    """What to erase: a session, a text, or a span of time in one project or all."""

    sessions: frozenset[str] = frozenset()  # keys
    copies: frozenset[str] = frozenset()  # handles of their exchanges, which forks share
    text: str = ""
    span: Span | None = None

    @classmethod
    def of_session(cls, session: Session) -> "Target":
        copies = erasures.handles(session, range(len(session.exchanges)))
        return cls(sessions=erasures.keys_of(session), copies=copies)

    @classmethod
    def of_time(cls, since: str = "", until: str = "", project: str = "") -> "Target":
        """Without arguments, everything. What is said from now on is kept."""
        return cls(span=Span(since, until, project))

    @property
    def takes_whole_projects(self) -> bool:
        return self.span is not None and not (self.span.since or self.span.until)

    def without_text(self, text: str) -> str:
        """In any letter case, and however its words are spaced."""
        pattern = r"\s+".join(map(re.escape, self.text.split()))
        return re.sub(pattern, ERASED, text, flags=re.IGNORECASE) if pattern else text


class Loss(NamedTuple):
    """What an erase takes from one session."""

    key: str
    heading: str
    exchanges: int  # removed, or with the text removed from them
    is_whole: bool
    erasures: Erasures


@dataclass
class Plan:
    target: Target
    losses: list[Loss] = field(default_factory=list)
    learnings: int = 0
    set_aside_files: list[Path] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.losses or self.learnings or self.set_aside_files)


def plan(target: Target) -> Plan:
    """What would go. Nothing is changed."""
    losses = [loss for session in store.sessions() if (loss := _cut(session, target)[0]).exchanges]
    whole = {loss.key for loss in losses if loss.is_whole}
    learnings = sum(
        _is_lost(record, target, whole)
        or record.learning.with_texts(target.without_text) != record.learning
        for record in kept.read()
    )
    return Plan(target, losses, learnings, list(_set_aside_files(target)))


def carry_out(planned: Plan) -> set[str]:
    """Erase, and return the keys of the sessions to hand to `tasks.clean_up`."""
    target = planned.target
    now = times.now()
    spans = (target.span._replace(until=min(target.span.until or now, now)),) if target.span else ()
    # The ledger comes first, so that from here on no capture can bring anything back.
    erasures.record(
        Erasures(
            target.sessions.union(*(loss.erasures.sessions for loss in planned.losses)),
            target.copies.union(*(loss.erasures.exchanges for loss in planned.losses)),
            spans,
        )
    )
    # Look again: a capture may have stored more while the person read the preview.
    store.wait_for_writers()
    again = plan(target)
    seen = {loss.erasures for loss in planned.losses}
    _erase_learnings(target, {loss.key for loss in again.losses if loss.is_whole})
    for path in again.set_aside_files:
        path.unlink(missing_ok=True)
    clear_partial_files(folders.home(), and_below=True)
    shelf.retire_orphans(store.stamps().keys())
    health.forget_messages()
    traces.ask_for_purge()
    # The session that was named goes last, so that after a crash it can be named again.
    for loss in sorted(again.losses, key=lambda loss: loss.key in target.sessions):
        if loss.erasures not in seen:
            erasures.record(loss.erasures)
        _erase_from(loss.key, target)
    return {loss.key for loss in again.losses}


def _erase_from(key: str, target: Target) -> None:
    with store.locked(key):
        if session := store.load(key):
            remains = _cut(session, target)[1]
            with traces.removed(key, remains):
                store.save(remains) if remains else store.remove(session)


def _cut(session: Session, target: Target) -> tuple[Loss, Session | None]:
    everything = range(len(session.exchanges))
    remains: Session | None
    if target.text:
        remains = _without_text(session, target)
        lost = [n for n in everything if remains.exchanges[n] is not session.exchanges[n]]
    else:
        lost = [n for n in everything if _is_targeted(session, n, target)]
        left = tuple(session.exchanges[n] for n in sorted({*everything} - {*lost}))
        remains = without_retellings(session._replace(exchanges=left)) if left else None
    # A chat that outlasts an erased span of time goes on being captured.
    is_barred = remains is None and (target.takes_whole_projects or session.key in target.sessions)
    barred = erasures.keys_of(session) if is_barred else frozenset()
    # The ledger's span ends now, so it misses an exchange with no time or from a wrong clock.
    now = times.now()
    unspanned = [n for n in lost if not (target.span and "" < session.exchanges[n].time < now)]
    by_position = erasures.handles(session, unspanned)
    loss = Loss(
        session.key, session.heading, len(lost), remains is None, Erasures(barred, by_position)
    )
    return loss, remains


def _is_targeted(session: Session, position: int, target: Target) -> bool:
    if target.span:
        return target.span.covers(
            session.exchanges[position].time or session.updated, session.project
        )
    return session.key in target.sessions or bool(
        erasures.handles(session, [position]) & target.copies
    )


def _without_text(session: Session, target: Target) -> Session:
    """Each exchange that held the text is sealed. The first stands in for the title and folder."""
    changed = session.with_texts(target.without_text)
    is_head_changed = changed._replace(exchanges=()) != session._replace(exchanges=())
    exchanges = tuple(
        _sealed(after) if after != before or (is_head_changed and n == 0) else before
        for n, (before, after) in enumerate(zip(session.exchanges, changed.exchanges, strict=True))
    )
    return changed._replace(exchanges=exchanges)


def _sealed(exchange: Exchange) -> Exchange:
    return exchange._replace(marks=tuple(dict.fromkeys((*exchange.marks, "erased"))))


def _is_lost(record: kept.Kept, target: Target, whole_sessions: set[str]) -> bool:
    if target.span is None:
        return record.session in whole_sessions
    noon = f"{record.learning.date}T12:00"
    return record.session in whole_sessions or target.span.covers(noon, record.project)


def _erase_learnings(target: Target, whole_sessions: set[str]) -> None:
    with kept.editing() as records:
        records[:] = [each for each in records if not _is_lost(each, target, whole_sessions)]
    upkeep.rewrite_stored(target.without_text)


def _set_aside_files(target: Target) -> Iterator[Path]:
    """Damaged files cannot be read, so one that may hold any of it goes whole."""
    for path in store.damaged_folder().glob("*"):
        content = path.read_bytes().decode(errors="replace")
        if target.text:
            unescaped = re.sub(r"\\(.)", lambda m: " " if m[1] in "nrt" else m[1], content)
            is_hit = any(target.without_text(text) != text for text in (content, unescaped))
        elif target.span:
            project = json.dumps(target.span.project, ensure_ascii=False)
            is_hit = not target.span.project or project in content or '"project"' not in content
        else:
            is_hit = path.name.startswith(
                tuple(f"{key.replace('/', '.')}." for key in target.sessions)
            )
        if is_hit:
            yield path
