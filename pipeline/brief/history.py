"""Which of a project's statements a brief offers, and how each one reads."""

import re
from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from pipeline.base import dates, times
from pipeline.brief.layout import Line
from pipeline.brief.lineage import Lineage
from pipeline.brief.pins import Pins, handle_of
from pipeline.views.index import prose
from pipeline.views.index.statements import (
    BY_HAND,
    DECISIONS,
    DETAILS,
    HEADS,
    TRUNKS,
    WORK,
    Kind,
    Statement,
    Statements,
)

CARDS, RECENT_LINES, DECISION_LINES, OTHER_DECISIONS = 3, 4, 4, 2
# Both are counted back from the project's last chat, so that they outlast a holiday.
RECENT_DAYS = 30
UNFINISHED_DAYS = 14  # after which it was probably finished elsewhere, or dropped
LOOKED_AT, LOOKED_AT_ON_A_BRANCH = 200, 40


class Offer(NamedTuple):
    branch: list[Line]
    parent: list[Line]
    recent: list[Line]
    decisions: list[Line]
    sessions: int  # in the project
    lineage: Lineage  # with only those names that `branch` and `parent` are all from


NOTHING = Offer([], [], [], [], 0, Lineage(""))


class History:
    """A project's earlier work, as seen from one branch and one chat."""

    def __init__(self, statements: Statements, pins: Pins, lineage: Lineage, key: str) -> None:
        self.statements, self.pins, self.key = statements, pins, key
        self.branch, self.parent = lineage
        self._last_chat = statements.last_chat(times.now())
        self._of_session = cache(self._with_pinned)
        self._here = self._on_branch()

    def offer(self, *, after_compaction: bool) -> Offer:
        cards = self._here[: 1 if after_compaction else CARDS]
        inherited = self._on_parent()
        if not (cards or inherited):
            cards = self._on_trunks()[:1]
        # A script can run more often in an hour than a person in a month, so it gets what is left.
        scripted = self._heads(("scripted",), self.branch)
        cards = [*cards, *scripted][: 1 if after_compaction else CARDS]
        pinned = [
            statement
            for key in self.pins.sessions("pinned")
            for statement in self._of_session(key)
            if self._is_pinned(statement) or statement.kind in HEADS
        ]
        recent = self._recent([*cards, *inherited], pinned)
        decisions = self._decisions([*cards, *inherited], recent, pinned)
        is_on_branch = all(head.branch == self.branch for head in cards)
        return Offer(
            self._cards(cards, "branch"),
            self._cards(inherited, "parent"),
            self._cards(recent, "recent"),
            [self._line(each, "decisions") for each in decisions],
            self.statements.count_sessions(),
            Lineage(self.branch if is_on_branch else "", self.parent),
        )

    # Which cards

    def _on_branch(self) -> list[Statement]:
        """Some hosts record no branch, so their chats stand in for one without any."""
        if self.branch not in TRUNKS and (own := self._heads(BY_HAND, self.branch)):
            return own
        names = {"", self.branch}.intersection(TRUNKS)
        here = [head for name in sorted(names) for head in self._heads(WORK, name)]
        here.sort(key=lambda head: head.time, reverse=True)
        return here[:1] + self._telling_first(here[1:], CARDS)

    def _on_parent(self) -> list[Statement]:
        if self.parent and self.branch not in TRUNKS:
            return self._heads(WORK, self.parent)[: 1 if self._here or self.parent in TRUNKS else 2]
        return []

    def _on_trunks(self) -> list[Statement]:
        """A new branch often begins with a chat on one."""
        found = [head for trunk in TRUNKS for head in self._heads(WORK, trunk)]
        return sorted(found, key=lambda head: head.time, reverse=True)

    def _heads(self, kinds: tuple[Kind, ...], branch: str) -> list[Statement]:
        return list(self._of_others(self.statements.latest(kinds, LOOKED_AT_ON_A_BRANCH, branch)))

    def _telling_first(self, heads: list[Statement], wanted: int) -> list[Statement]:
        """Among the latest, a vague one gives way, unless its work is waiting to be finished."""

        def gives_way(head: Statement) -> int:
            if head.kind == "scripted":
                return 2
            return head.kind == "vague" and not any(map(self._is_waiting, self._details(head)))

        return sorted(heads[: 3 * wanted], key=gives_way)[:wanted]

    def _recent(self, shown: list[Statement], pinned: list[Statement]) -> list[Statement]:
        """One for each other branch; on a trunk, one for each session."""
        oldest = _days_before(self._last_chat, RECENT_DAYS)
        with_a_pin = {_card_of(each) for each in pinned if self._is_pinned(each)}
        with_a_pin.difference_update(map(_card_of, shown))
        heads = (each for each in pinned if each.kind in HEADS and _card_of(each) in with_a_pin)
        kept = list({_card_of(head): head for head in self._of_others(heads)}.values())
        seen = {mark for head in (*shown, *kept) for mark in _marks(head)}
        others = []
        latest = (self.statements.latest(kinds, LOOKED_AT) for kinds in (WORK, ("scripted",)))
        for head in self._of_others(chain.from_iterable(latest)):
            if head.time >= oldest and seen.isdisjoint(_marks(head)):
                others.append(head)
                seen.update(_marks(head))
            if len(others) == 3 * RECENT_LINES:
                break
        return kept + self._telling_first(others, RECENT_LINES)

    def _decisions(
        self, cards: list[Statement], recent: list[Statement], pinned: list[Statement]
    ) -> list[Statement]:
        """Another branch's plans are its work, but a choice may hold for the whole project."""
        seen = {each.identity for each in self._of_session(self.key) if each.kind in DECISIONS}
        topics = {head.text for head in (*cards, *recent)}
        found = [each for each in pinned if each.kind in DECISIONS]
        found += [
            each
            for each in self.statements.latest(DECISIONS, LOOKED_AT)
            if each.identity not in seen and each.text.partition(": ")[2] not in topics
        ]
        found = _distinct_texts(self._of_others(found))
        kept = list(filter(self._is_pinned, found))
        shown = {"", self.branch, *(head.branch for head in cards)}
        near = [each for each in found if each not in kept and each.branch in shown]
        choices = (each for each in found if each.kind == "choice" and each not in kept + near)
        return kept + [*near, *islice(choices, OTHER_DECISIONS)][:DECISION_LINES]

    # How they read

    def _cards(self, heads: list[Statement], section: str) -> list[Line]:
        """The first card whole, then the others' topics, then their details."""
        first: list[Line] = []
        later: list[Line] = []
        for place, head in enumerate(heads):
            first.append(line := self._line(self._as_pinned(head), section))
            is_whole = section != "recent" and not line.is_other_work
            later_branches = {each.branch for each in heads[:place]}.difference(TRUNKS)
            is_overtaken = head.branch in later_branches
            for detail in self._details(head):
                if detail.kind == "unfinished":
                    is_offered = not is_overtaken and self._is_waiting(detail)
                else:
                    is_offered = is_whole and not self._is_hidden(detail)
                if is_offered or self._is_pinned(detail):
                    (later if place else first).append(self._line(detail, section, under=line))
        return first + later

    def _details(self, head: Statement) -> list[Statement]:
        card = [each for each in self._of_session(head.key) if _card_of(each) == _card_of(head)]
        distinct = {each.text: each for kind in DETAILS for each in card if each.kind == kind}
        return list(distinct.values())

    def _as_pinned(self, head: Statement) -> Statement:
        topics = (each for each in reversed(self._of_session(head.key)) if each.kind in HEADS)
        pinned = (each for each in topics if self._is_pinned(each))
        kept = next((each for each in pinned if _card_of(each) == _card_of(head)), head)
        return head._replace(text=kept.text, place=kept.place)

    def _with_pinned(self, key: str) -> list[Statement]:
        """A session's statements, and then what they were when one was pinned."""
        current = self.statements.of_session(key, (*HEADS, *DETAILS, *DECISIONS))
        return [*current, *self.pins.as_they_read(current)]

    def _is_waiting(self, detail: Statement) -> bool:
        if detail.kind != "unfinished" or self._is_hidden(detail):
            return False
        from pipeline.brief.unfinished import was_taken_up

        is_fresh = detail.time >= _days_before(self._last_chat, UNFINISHED_DAYS)
        return is_fresh and not was_taken_up(self.statements, detail)

    def _line(self, statement: Statement, section: str, under: Line | None = None) -> Line:
        branch = statement.branch if statement.branch != self.branch else ""
        origin = (dates.day_of(statement.time), branch, f"[{short_id(statement.id)}]")
        start = "  " if under else prose.one_line(f"- {' '.join(origin)}") + " "
        source = (statement.key, statement.position, "", handle_of(statement))
        is_other_work = self._is_other_work(statement) or (section == "recent" and bool(self._here))
        is_wanted = statement.key in self.pins.sessions("pinned")
        return Line(
            start + statement.text,
            section,
            *source,
            self._is_pinned(statement),
            statement.time,
            under,
            is_other_work and not is_wanted,
        )

    def _is_other_work(self, statement: Statement) -> bool:
        """A trunk holds everybody's work, so it is that even where this branch came from it."""
        related = ("", self.branch, "" if self.parent in TRUNKS else self.parent)
        return bool(self._here) and statement.branch not in related

    def _of_others(self, statements: Iterable[Statement]) -> Iterator[Statement]:
        """Without this session's own, what is hidden, and a fork's copies."""
        seen = set()
        for each in statements:
            is_wanted = each.key != self.key and not self._is_hidden(each)
            if is_wanted and (each.identity, each.text) not in seen:
                seen.add((each.identity, each.text))
                yield each

    def _is_pinned(self, statement: Statement) -> bool:
        return self.pins.state_of_line(statement) == "pinned"

    def _is_hidden(self, statement: Statement) -> bool:
        return self.pins.state_of_line(statement) == "hidden"


def short_id(session_id: str) -> str:
    """Enough of it for `show`. Only a random id can be told by its start."""
    is_random = re.fullmatch(r"[0-9a-f]{8}-[0-9a-f]{4}-[^7].{21}", session_id)
    return session_id[:8] if is_random else session_id[:60]


def _card_of(statement: Statement) -> tuple[str, str]:
    """Its session, and the card's first exchange. Its branch may change as the chat goes on."""
    is_on_a_card = statement.kind in (*HEADS, *DETAILS)
    return statement.key, statement.place.partition(":")[0] if is_on_a_card else ""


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
