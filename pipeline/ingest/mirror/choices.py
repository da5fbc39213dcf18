"""Choices that can be undone: pins, chats kept from a team, and isolation.

Each has a number that rises with every change, and the highest holds. So no clock is asked.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager

from pipeline.archive import ledger, pinned
from pipeline.ingest.mirror.files import Fields
from pipeline.ingest.mirror.marks import PAGE
from pipeline.ingest.mirror.naming import Description
from pipeline.privacy import guards
from pipeline.privacy.scope import known_scopes

Choices = dict[str, tuple[int, str]]  # by name: its number, and its value, empty if undone
_NEVER = (0, "")


def outgoing(held_back: Container[str]) -> Fields:
    """Without what names one of these sessions."""
    return {
        kind: {
            name: each for name, each in choices.items() if name.partition(":")[0] not in held_back
        }
        for kind, choices in ledger.read(PAGE).get("choices", {}).items()
    }


def merge_pins(sent: Sequence[Fields]) -> None:
    with _editing("pins") as choices, ledger.editing(pinned.PAGE) as pins:
        merged = _merged(choices, pins, pinned.PAGE, [each.get("pins", {}) for each in sent])
        if merged != pins:
            pins.clear()
            pins.update(merged)


def merge_private(sent: Sequence[Fields]) -> None:
    from pipeline.views.team import choices as sharing

    with _editing("private") as choices, ledger.editing(sharing.PAGE) as entries:
        here = dict.fromkeys(entries.get("private", ()), "private")
        merged = _merged(choices, here, sharing.PAGE, [each.get("private", {}) for each in sent])
        if merged != here:
            entries["private"] = sorted(merged)


def merge_isolation(sent: Sequence[Fields], projects: Mapping[str, Description]) -> None:
    """It ends everywhere once no computer's own settings ask for it."""
    scopes = known_scopes(own_settings=True)
    with ledger.editing(PAGE) as entries:
        choices = _choices(entries, "isolated")
        _add(choices, [each.get("isolated", {}) for each in sent])
        before, here, elsewhere = entries.get("isolated", ()), [], []
        for key, project in projects.items():
            number, value = max(choices.get(name, _NEVER) for name in project.digests)
            own = scopes[key].settings
            # Settings that cannot be read count as excluded, and say nothing of isolation.
            is_asked = own.isolated or (own.excluded and key in before)
            if is_asked != bool(value) and (is_asked or key in before):
                value = "isolated" if is_asked else ""
                choices.update(dict.fromkeys(project.digests, (number + 1, value)))
            here += [key] * is_asked
            elsewhere += [key] * bool(value and not is_asked)
        guards.set_isolated_elsewhere(elsewhere)
        entries["isolated"] = here


@contextmanager
def _editing(kind: str) -> Iterator[Choices]:
    """Saved after the page that they are for: the other way, a crash would undo what came in."""
    with ledger.editing(PAGE) as entries:
        yield _choices(entries, kind)


def _choices(entries: Fields, kind: str) -> Choices:
    kinds = entries.setdefault("choices", {})
    choices: Choices = {name: (each[0], each[1]) for name, each in kinds.get(kind, {}).items()}
    kinds[kind] = choices
    return choices


def _merged(
    choices: Choices, here: Mapping[str, str], page: str, sent: Sequence[Fields]
) -> dict[str, str]:
    if ledger.path_of(page).exists():  # a lost page undoes nothing
        for name in sorted({*choices, *here}):
            number, value = choices.get(name, _NEVER)
            if here.get(name, "") != value:
                choices[name] = number + 1, here.get(name, "")
    _add(choices, sent)
    return {name: value for name, (_, value) in choices.items() if value}


def _add(choices: Choices, sent: Sequence[Fields]) -> None:
    for theirs in sent:
        for name, (number, value) in theirs.items():
            choices[name] = max(choices.get(name, _NEVER), (number, value))
