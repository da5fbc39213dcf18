"""What an erase is aimed at, and what that takes from a session. Nothing here is written."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pipeline.base.errors import UserError
from pipeline.model.session import ERASED, PRIVATE, REDACTED, Exchange, ExchangeRef, Session
from pipeline.privacy import erasures
from pipeline.privacy.erasures import Erasures, Span
from pipeline.scrub.literal import pattern_for

SHORTEST_TEXT = 3


@dataclass(frozen=True)
class Target:
    """A session, a text, or a span of time in one project or all."""

    sessions: frozenset[str] = frozenset()  # keys
    copies: frozenset[str] = frozenset()  # names of their exchanges, which forks share
    text: str = ""
    span: Span | None = None

    @classmethod
    def of_session(cls, session: Session) -> "Target":
        return cls(sessions=frozenset(session.keys), copies=erasures.names_of(session.refs()))

    @classmethod
    def of_text(cls, text: str) -> "Target":
        text = text.lstrip("\ufeff").strip()
        if len(text) < SHORTEST_TEXT:
            raise UserError("A text of under three characters would erase far too much. Give more.")
        return cls(text=text)

    @classmethod
    def of_time(cls, since: str = "", until: str = "", project: str = "") -> "Target":
        """Without arguments, everything. What is said from now on is kept."""
        if since and until and since >= until:
            raise UserError("That span of time ends before it starts.")
        return cls(span=Span(since, until, project))

    @property
    def takes_whole_projects(self) -> bool:
        return self.span is not None and not (self.span.since or self.span.until)

    def without_text(self, text: str) -> str:
        """In any letter case, and however its words are spaced and its accents encoded."""
        if not self.text:
            return text
        return self._pattern.sub(lambda found: found["marker"] or ERASED, text)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """Our markers match too, so that no text is found inside one."""
        markers = map(re.escape, (REDACTED, PRIVATE, ERASED))
        return re.compile(f"(?i:{pattern_for(self.text)})|(?P<marker>{'|'.join(markers)})")


class Loss(NamedTuple):
    """What an erase takes from one session."""

    key: str
    heading: str  # without an erased text
    positions: list[int]  # of the exchanges that go, or that lose the text
    is_whole: bool
    erasures: Erasures

    @property
    def exchanges(self) -> int:
        return len(self.positions)


def cut(session: Session, target: Target) -> tuple[Loss, Session | None]:
    """What goes, and what is left."""
    refs, everything = session.refs(), range(len(session.exchanges))
    left: Session | None
    if target.text:
        left = _without_text(session, target)
        lost = [n for n in everything if left.exchanges[n] is not session.exchanges[n]]
    else:
        lost = [n for n in everything if _is_targeted(session, refs[n], target)]
        others = tuple(session.exchanges[n] for n in sorted({*everything} - {*lost}))
        left = without_retellings(session._replace(exchanges=others)) if others else None
    # A chat that outlasts an erased span of time goes on being captured.
    is_barred = left is None and (target.takes_whole_projects or session.key in target.sessions)
    barred = Erasures(
        frozenset(session.keys) if is_barred else frozenset(),
        frozenset() if target.span else erasures.names_of(refs[n] for n in lost),
    )
    heading = (left if left and target.text else session).heading
    return Loss(session.key, heading, lost, left is None, barred), left


def without_retellings(session: Session) -> Session:
    """Without the host's title and summaries, which may repeat what was left out."""
    exchanges = (
        exchange._replace(notes=tuple(note for note in exchange.notes if note.kind != "summary"))
        for exchange in session.exchanges
    )
    return session._replace(title="", exchanges=tuple(exchanges))


def _is_targeted(session: Session, ref: ExchangeRef, target: Target) -> bool:
    if target.span:
        return target.span.holds(session, ref.position)
    return ref.key in target.sessions or bool(ref.erasure_names & target.copies)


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
