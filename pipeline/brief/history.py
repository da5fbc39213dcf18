"""Which of a project's statements a brief offers, and how each one reads."""

import re
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import islice
from typing import NamedTuple

from pipeline.base import dates, times
from pipeline.brief.layout import Line
from pipeline.brief.pins import Pins, handle_of
from pipeline.views.index import prose
from pipeline.views.index.statements import DECISIONS, HEADS, TRUNKS, WORK, Statement, Statements

CARDS, RECENT_LINES, DECISION_LINES = 3, 4, 4
RECENT_DAYS = 30  # before the project's last session
UNFINISHED_DAYS = 14  # after which it was probably finished elsewhere, or dropped
LOOKED_AT = 200


class Offer(NamedTuple):
    own: list[Line]
    branch: list[Line]
    recent: list[Line]
    decisions: list[Line]
    sessions: int  # in the project
    is_on_branch: bool = False  # whether `branch` is all from the one that is checked out


NOTHING = Offer([], [], [], [], 0)


class History(NamedTuple):
    statements: Statements
    pins: Pins
    branch: str
    session_key: str  # of the chat that is being briefed
    now: str

    def offer(self, *, after_compaction: bool) -> Offer:
        own = self.statements.of_session(self.session_key)
        pinned = [
            statement
            for key in self.pins.sessions("pinned")
            for statement in self.statements.of_session(key)
            if self._is_pinned(statement) or statement.kind in HEADS
        ]
        seen = {statement.identity for statement in own if statement.kind in DECISIONS}
        cards = list(islice(self._of_others(self._on_branch()), 1 if after_compaction else CARDS))
        recent = self._recent(cards, [head for head in pinned if head.kind in HEADS])
        headings = {head.text for head in (*cards, *recent)}
        decided = [each for each in pinned if each.kind in DECISIONS]
        decided += [
            each
            for each in self.statements.latest(DECISIONS, LOOKED_AT)
            if each.identity not in seen and each.text.partition(": ")[2] not in headings
        ]
        decided = _distinct_texts(self._of_others(decided))
        most = DECISION_LINES + sum(map(self._is_pinned, decided))
        return Offer(
            self._own(own) if after_compaction else [],
            self._cards(cards, "branch"),
            self._cards(recent, "recent"),
            [self._line(each, "decisions") for each in decided[:most]],
            self.statements.count_sessions(),
            bool(self.branch) and all(head.branch == self.branch for head in cards),
        )

    def _on_branch(self) -> list[Statement]:
        """Some hosts record no branch, and a new branch often begins with a chat on a trunk."""
        latest = self.statements.latest
        own = [] if self.branch in TRUNKS else latest(HEADS, LOOKED_AT, self.branch)
        if own := list(self._of_others(own)):
            return own
        found = [head for trunk in TRUNKS for head in latest(WORK, LOOKED_AT, trunk)]
        found = sorted(self._of_others(found), key=lambda head: head.time, reverse=True)
        here = [head for head in found if head.branch in ("", self.branch)]
        return here[:1] + self._telling_first(here[1:], CARDS) or found[:1]

    def _telling_first(self, heads: list[Statement], wanted: int) -> list[Statement]:
        """Among the latest, a vague one gives way, unless its work is waiting to be finished."""

        def gives_way(head: Statement) -> bool:
            return head.kind == "vague" and not any(
                self._is_offered(detail, "recent", is_continued=False)
                for detail in self.statements.details(head)
            )

        return sorted(heads[: 3 * wanted], key=gives_way)[:wanted]

    def _recent(self, shown: list[Statement], pinned: list[Statement]) -> list[Statement]:
        """One for each other branch; on a trunk, one for each session."""
        heads = self.statements.latest(WORK, LOOKED_AT)
        oldest = _days_before(heads[0].time, RECENT_DAYS) if heads else ""
        kept = [head for head in self._of_others(pinned) if head not in shown]
        seen = {mark for head in (*shown, *kept) for mark in _marks(head)}
        others = []
        for head in self._of_others(heads):
            if head.time >= oldest and seen.isdisjoint(_marks(head)):
                others.append(head)
                seen.update(_marks(head))
        return kept + self._telling_first(others, RECENT_LINES)

    def _own(self, statements: list[Statement]) -> list[Line]:
        told = [each for each in statements if not self._is_hidden(each)]
        heads = [each for each in told if each.kind in HEADS][:CARDS]
        topics = {head.position for head in heads}
        rest = [each for each in told if each.kind == "request" and each.position not in topics]
        rest += [each for each in told if each.kind in DECISIONS][:DECISION_LINES]
        return self._cards(heads, "own") + [self._line(each, "own") for each in rest]

    def _cards(self, heads: list[Statement], section: str) -> list[Line]:
        """The first card whole, then the others' topics, then their details."""
        first: list[Line] = []
        later: list[Line] = []
        for place, head in enumerate(heads):
            first.append(line := self._line(head, section))
            is_continued = head.branch not in TRUNKS and head.branch in (
                h.branch for h in heads[:place]
            )
            (later if place else first).extend(
                self._line(detail, section, under=line)
                for detail in self.statements.details(head)
                if self._is_pinned(detail) or self._is_offered(detail, section, is_continued)
            )
        return first + later

    def _is_offered(self, detail: Statement, section: str, is_continued: bool) -> bool:
        if self._is_hidden(detail):
            return False
        if detail.kind == "unfinished":
            is_fresh = detail.time >= _days_before(self.now, UNFINISHED_DAYS)
            return is_fresh and not is_continued and section != "own"
        return section != "recent"

    def _line(self, statement: Statement, section: str, under: Line | None = None) -> Line:
        branch = statement.branch if statement.branch != self.branch else ""
        origin = (dates.day_of(statement.time), branch, f"[{short_id(statement.id)}]")
        start = "  " if under else prose.one_line(f"- {' '.join(origin)}") + " "
        source = (statement.key, statement.position, "", handle_of(statement))
        is_pinned = self._is_pinned(statement)
        return Line(start + statement.text, section, *source, is_pinned, statement.time, under)

    def _of_others(self, statements: Iterable[Statement]) -> Iterator[Statement]:
        """Without this session's own, what is hidden, and a fork's copies."""
        seen = set()
        for each in statements:
            is_wanted = each.key != self.session_key and not self._is_hidden(each)
            if is_wanted and (each.identity, each.text) not in seen:
                seen.add((each.identity, each.text))
                yield each

    def _is_pinned(self, statement: Statement) -> bool:
        return self.pins.state_of(handle_of(statement)) == "pinned"

    def _is_hidden(self, statement: Statement) -> bool:
        return self.pins.state_of(handle_of(statement)) == "hidden"


def holds_until(statements: Statements, now: str) -> str:
    """When the next line about unfinished work gets too old to be offered."""
    oldest = _days_before(now, UNFINISHED_DAYS)
    fresh = (each.time for each in statements.latest(["unfinished"], -1) if each.time >= oldest)
    return _days_before(min([now, *fresh]), -UNFINISHED_DAYS)


def short_id(session_id: str) -> str:
    """Enough of it for `show`. Only a random id can be told by its start."""
    is_random = re.fullmatch(r"[0-9a-f]{8}-[0-9a-f]{4}-[^7].{21}", session_id)
    return session_id[:8] if is_random else session_id[:60]


def _marks(head: Statement) -> set[tuple[str, str]]:
    """Two cards that share one of these are the same work."""
    branch = set() if head.branch in TRUNKS else {("branch", head.branch)}
    return {("text", head.text), ("session", head.key), *branch}


def _distinct_texts(decisions: Iterable[Statement]) -> list[Statement]:
    """A question that was asked again on the same branch keeps only its last answer."""
    distinct: dict[tuple[str, str], Statement] = {}
    for each in decisions:
        distinct.setdefault((each.text.partition(" Chosen: ")[0], each.branch), each)
    return list(distinct.values())


def _days_before(time: str, days: int) -> str:
    try:
        return times.normalise((times.parse(time) - timedelta(days)).isoformat())
    except (ValueError, OverflowError):
        return ""
