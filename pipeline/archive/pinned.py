"""Keeping pins on their exchanges. A handle names one by its position, which a merge can change."""

from pipeline.archive import ledger
from pipeline.archive.correct import moved_positions
from pipeline.model.session import Session

PAGE = "brief"  # see `brief.pins`


def follow(before: Session, after: Session) -> None:
    """Rename each `KEY:KIND:POSITION` of this session."""
    if not _numbered(ledger.read(PAGE), before.key):
        return
    moved = moved_positions(before, after)
    with ledger.editing(PAGE) as states:
        taken = {handle: states.pop(handle) for handle in _numbered(states, before.key)}
        for handle, state in taken.items():
            key, kind, old, *rest = handle.split(":")
            new = moved.get(int(old))
            is_joined = new == moved.get(int(old) - 1)  # its notes went along, its prompt did not
            if new is not None and not (is_joined and kind == "request"):
                states[":".join((key, kind, str(new), *rest))] = state


def _numbered(states: dict[str, object], key: str) -> list[str]:
    parts = (handle.split(":") for handle in states if handle.startswith(f"{key}:"))
    return [":".join(each) for each in parts if each[2:] and each[2].isdecimal()]
