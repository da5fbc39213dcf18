"""What the person pinned to the brief or hid from it, by position: the ledger holds no text.

A handle is a session's key, `KEY:KIND` for one line of its card, `KEY:KIND:POSITION` for one of
its decisions, or `learning:ID`.
"""

from typing import Literal, NamedTuple

from pipeline.archive import ledger
from pipeline.views.index.statements import DECISIONS, HEADS, Statement

PAGE = "brief"
State = Literal["pinned", "hidden"]


class Pins(NamedTuple):
    states: dict[str, State]

    def state_of(self, handle: str) -> State | None:
        """What was said of a line goes before what was said of its whole session."""
        return self.states.get(handle) or self.states.get(handle.partition(":")[0])

    def sessions(self, state: State) -> list[str]:
        """The keys of those that have this state for any of their lines."""
        handles = (handle for handle, each in self.states.items() if each == state)
        return list(dict.fromkeys(h.partition(":")[0] for h in handles if "/" in h))


def read() -> Pins:
    return Pins(ledger.read(PAGE))


def set_state(handle: str, state: State | None) -> None:
    """`None` undoes a pin or a hide. Naming a whole session overrules its lines."""
    with ledger.editing(PAGE) as states:
        for each in [each for each in states if f"{each}:".startswith(f"{handle}:")]:
            del states[each]
        if state:
            states[handle] = state


def handle_of(statement: Statement) -> str:
    if statement.kind in (*DECISIONS, "request"):
        return f"{statement.key}:{statement.kind}:{statement.position}"
    return f"{statement.key}:{'topic' if statement.kind in HEADS else statement.kind}"


def handle_of_learning(learning_id: str) -> str:
    return f"learning:{learning_id}"
