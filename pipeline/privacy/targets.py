"""What an erase is aimed at, and what that takes from a session. Nothing here is written."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pipeline.base.errors import UserError
from pipeline.model.session import ERASED, PRIVATE, REDACTED, Exchange, ExchangeRef, Session
from pipeline.privacy import erasures
from pipeline.privacy.erasures import Erasures, Span

SHORTEST_TEXT = 3

_LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\ud7ff]"  # of a script that sets its words apart
_LETTERS = re.compile(f"{_LETTER}+")
_WITHIN_A_WORD = r"[*`~\\]{0,3}"
# The end of an emphasis or a link; space, with a quotation's marks; and the start of the next.
_BETWEEN_WORDS = r"[*_`~]{0,4}(?:\]\([^()\s]*\))?[*_`~\\]{0,4}\s[\s>]*[*_`~\[]{0,4}"


@dataclass(frozen=True)
class Target:
    """A session, a text, a span of time in one project or all, or the activity in such a span."""

    sessions: frozenset[str] = frozenset()  # keys
    copies: frozenset[str] = frozenset()  # names of their exchanges, which forks share
    text: str = ""
    whole_words: bool = False
    span: Span | None = None
    activity: Span | None = None

    @classmethod
    def of_session(cls, session: Session) -> "Target":
        return cls(sessions=frozenset(session.keys), copies=erasures.names_of(session.refs()))

    @classmethod
    def of_text(cls, text: str, *, whole_words: bool = False) -> "Target":
        text = text.lstrip("\ufeff").strip()
        if len(text) < SHORTEST_TEXT:
            raise UserError("A text of under three characters would erase far too much. Give more.")
        return cls(text=text, whole_words=whole_words)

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
        """In any letter case, however it is spaced or accented, and through Markdown."""
        if not self.text:
            return text
        return self._pattern.sub(lambda found: found["marker"] or ERASED, text)

    def cuts_in(self, text: str) -> tuple[str, list[int]]:
        """What is left of a text, and where in that each new marker starts."""
        starts, shift = [], 0
        for found in self._pattern.finditer(text):
            if not found["marker"]:
                starts.append(found.start() + shift)
                shift += len(ERASED) - len(found[0])
        return self.without_text(text) if starts else text, starts

    def may_touch(self, read: Session) -> bool:
        """Whether a chat holds the text or reaches into the span, whatever its project."""
        if span := self.span and self.span._replace(project=""):
            return any(span.holds(read, position) for position in range(len(read.exchanges)))
        return any(self.without_text(text) != text for text in read.texts())

    def longer_words(self, text: str) -> Iterator[str]:
        """The words of which the text would take only a part."""
        for found in self._pattern.finditer(text) if self.text else ():
            before = _LETTERS.match(text[max(found.start() - 40, 0) : found.start()][::-1])
            after = _LETTERS.match(text[found.end() : found.end() + 40])
            start = before[0][::-1] if before and _LETTERS.match(found[0]) else ""
            end = after[0] if after and _LETTERS.match(found[0][-1]) else ""
            if (start or end) and not found["marker"]:
                yield f"{start}{found[0]}{end}"

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """Our markers match too, so that no text is found inside one."""
        forms = {unicodedata.normalize(form, self.text) for form in ("NFC", "NFD")} | {self.text}
        text = "|".join(map(_through_markdown, sorted(forms, key=len, reverse=True)))
        if self.whole_words:
            before = f"(?<!{_LETTER})" if _LETTERS.match(self.text) else ""
            after = f"(?!{_LETTER})" if _LETTERS.match(self.text[-1]) else ""
            text = f"{before}(?:{text}){after}"
        markers = map(re.escape, (REDACTED, PRIVATE, ERASED))
        return re.compile(f"(?i:{text})|(?P<marker>{'|'.join(markers)})")


def _through_markdown(text: str) -> str:
    def spelt(word: str) -> str:
        # No gap comes before a sign that could fill it, since that would take forever to fail.
        rest = ("" if sign in "*`~\\" else _WITHIN_A_WORD for sign in word[1:])
        return "".join(gap + re.escape(sign) for gap, sign in zip(("", *rest), word, strict=True))

    return _BETWEEN_WORDS.join(map(spelt, text.split()))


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
    if span := target.activity:
        lost = [n for n in everything if session.exchanges[n].activity and span.holds(session, n)]
        kept = (
            e._replace(activity=()) if n in lost else e for n, e in enumerate(session.exchanges)
        )
        left = session._replace(exchanges=tuple(kept))
        return Loss(session.key, session.heading, lost, False, Erasures()), left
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
