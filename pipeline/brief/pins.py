"""What the person pinned to the brief or hid from it, by position: the ledger holds no text.

A handle is `learning:ID`, or a path that begins with a session's key. What is said of a handle
holds for all that it is the start of.

    KEY                      a session
    KEY:KIND                 its lines of one kind
    KEY:KIND:POSITION        a decision; with `:N`, one of several in that exchange
    KEY:KIND:FIRST           a line of the card that begins at this exchange, whatever it says
    KEY:KIND:FIRST:LAST      that line as it read when the card ended at that exchange
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from pipeline.archive import ledger
from pipeline.views.index.statements import DETAILS, HEADS, Statement

PAGE = "brief"
State = Literal["pinned", "hidden"]


class Pins(NamedTuple):
    states: dict[str, State]

    def state_of(self, handle: str) -> State | None:
        """What was said of a line goes before what was said of its whole session."""
        return next(filter(None, map(self.states.get, starts_of(handle))), None)

    def state_of_line(self, statement: Statement) -> State | None:
        return self.state_of(handle_of(statement)) if self.states else None

    def sessions(self, state: State) -> list[str]:
        """The keys of those that have this state for any of their lines."""
        handles = (handle for handle, each in self.states.items() if each == state)
        return list(dict.fromkeys(h.partition(":")[0] for h in handles if "/" in h))

    def sessions_without_topic(self) -> list[str]:
        """The keys of those that are hidden whole, or by a card's first line."""
        hidden = (handle.split(":") for handle, each in self.states.items() if each == "hidden")
        return [key for key, *line in hidden if line[:1] in ([], ["topic"])]

    def as_they_read(self, current: list[Statement]) -> Iterator[Statement]:
        """A session's pinned lines that its cards have moved on from, made again as they were."""
        outdated = self.states.keys() - map(handle_of, current) if self.states else ()
        for handle in sorted(outdated) if current else ():
            key, *line = handle.split(":")
            if key == current[0].key and self.states[handle] == "pinned" and _is_dated(handle):
                for each in _cards_until(key, int(line[2])):
                    if handle_of(each := each._replace(key=key, id=current[0].id)) == handle:
                        yield each


def read() -> Pins:
    return Pins(ledger.read(PAGE))


def set_state(handle: str, state: State | None) -> None:
    """`None` undoes a pin or a hide. Naming a whole session overrules its lines.

    A pin keeps a card's line as it reads now. A hidden one stays hidden whatever it comes to say.
    """
    if _is_dated(handle) and state != "pinned":
        handle = handle.rpartition(":")[0]
    wider = [] if state else [each for each in starts_of(handle) if ":" in each]
    with ledger.editing(PAGE) as states:
        for each in [each for each in states if handle in starts_of(each) or each in wider]:
            del states[each]
        if state == "pinned" and _is_dated(handle):
            states.pop(handle.rpartition(":")[0], None)
        if state:
            states[handle] = state


def follow_learning(old_id: str, new_id: str) -> None:
    """An edited learning stays pinned or hidden."""
    with ledger.editing(PAGE) as states:
        if state := states.pop(handle_of_learning(old_id), None):
            states[handle_of_learning(new_id)] = state


def handle_of(statement: Statement) -> str:
    kind = "topic" if statement.kind in HEADS else statement.kind
    return f"{statement.key}:{kind}:{statement.place}"


def handle_of_learning(learning_id: str) -> str:
    return f"learning:{learning_id}"


def starts_of(handle: str) -> Iterator[str]:
    """Itself, and then each wider handle."""
    while handle:
        yield handle
        handle = handle.rpartition(":")[0]


def _is_dated(handle: str) -> bool:
    _, *line = handle.split(":")
    return len(line) == 3 and line[0] in ("topic", *DETAILS) and line[2].isdecimal()


def _cards_until(key: str, last: int) -> Iterator[Statement]:
    from pipeline.archive import store
    from pipeline.views.index.cards import cards_of

    for session in store.sessions([key]):
        yield from cards_of(session._replace(exchanges=session.exchanges[: last + 1], title=""))
