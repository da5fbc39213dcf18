"""Keeping pins on their exchanges. A handle names one by its position, which a merge can change."""

from pipeline.archive import ledger
from pipeline.archive.places import moved_positions
from pipeline.model.session import Session

PAGE = "brief"  # see `brief.pins`
_OF_ONE_EXCHANGE = ("request", "plan", "choice")  # the others are a card's lines


def follow(before: Session, after: Session) -> None:
    """Renumber this session's handles."""
    if not _numbered(ledger.read(PAGE), before.key):
        return
    if before.unchanged_in(after) == len(before.exchanges):
        return
    moved = moved_positions(before, after)
    with ledger.editing(PAGE) as states:
        taken = {handle: states.pop(handle) for handle in _numbered(states, before.key)}
        for handle, state in taken.items():
            key, kind, old, *rest = handle.split(":")
            if (new := moved.get(int(old))) is None:
                continue
            if kind not in _OF_ONE_EXCHANGE:
                new = _card_start(after, new, moved)
                rest = [str(_card_end(int(n), moved)) for n in rest if n.isdecimal()]
            elif kind == "request" and new == moved.get(int(old) - 1):
                continue  # it was the host's
            states[":".join((key, kind, str(new), *rest))] = state


def _card_start(after: Session, first: int, moved: dict[int, int]) -> int:
    """A card begins earlier, if exchanges on its branch were found before its first."""
    branch, known = after.exchanges[first].branch, set(moved.values())
    while first and first - 1 not in known and after.exchanges[first - 1].branch == branch:
        first -= 1
    return first


def _card_end(last: int, moved: dict[int, int]) -> int:
    """A message that was found after a card's last exchange has taken the answer with it."""
    return max(moved.get(last, 0), moved.get(last + 1, 0) - 1)


def _numbered(states: dict[str, object], key: str) -> list[str]:
    parts = (handle.split(":") for handle in states if handle.startswith(f"{key}:"))
    return [":".join(each) for each in parts if each[2:] and each[2].isdecimal()]
