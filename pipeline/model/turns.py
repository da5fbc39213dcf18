"""Turns: a chat as its reader reports it, with what an earlier reader got wrong still in place.

A turn is an `Exchange` that may have marks and notes that are never stored. They let
`archive.correct` find an earlier reader's mistakes, and they keep the ids, times and positions
by which the ledger knows what was erased. `finished` makes exchanges of turns.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import cast

from pipeline.model.session import Exchange, Mark, Note, NoteKind, Session

BY_HOST = cast(Mark, "by-host")  # the person did not write its prompt
RECOVERED = cast(Mark, "recovered")  # an earlier reader missed its prompt
DISCARDED = cast(NoteKind, "discarded")  # the host's text, or an edit or commit that failed
ORIGINAL = cast(NoteKind, "original")  # the key of the session that the host copied it from
TIMES = cast(NoteKind, "times")  # when each piece of its narration came, and the last of all
OFFSET = cast(NoteKind, "offset")  # where it starts in its file, if a reading could start there
_NEVER_STORED = (DISCARDED, ORIGINAL, TIMES, OFFSET)

ENDINGS = ("interrupted", "compacted")  # marks that hold until the assistant goes on


def finished(session: Session) -> Session:
    exchanges = (exchange_of([session.exchanges[n] for n in group]) for group in groups(session))
    return with_exchanges(session, [each for each in exchanges if not is_empty(each)])


def with_exchanges(session: Session, exchanges: Sequence[Exchange]) -> Session:
    """A session that lost its first turns did not start with them."""
    had_start = any(each.time == session.started for each in session.exchanges[:1])
    started = exchanges[0].time if exchanges and had_start else ""
    return session._replace(exchanges=tuple(exchanges), started=started or session.started)


def discarded(turns: Iterable[Exchange]) -> list[str]:
    return [text for turn in turns for kind, text in turn.notes if kind == DISCARDED]


def groups(session: Session) -> list[list[int]]:
    """The positions of each exchange's turns: one of the person's, and the host's that follow."""
    found: list[list[int]] = []
    for position, turn in enumerate(session.exchanges):
        if found and BY_HOST in turn.marks:
            found[-1].append(position)
        else:
            found.append([position])
    return found


def exchange_of(turns: Sequence[Exchange]) -> Exchange:
    whole = reduce(joined, turns)
    if not (whole.marks or whole.notes):
        return whole
    return whole._replace(
        prompt="" if BY_HOST in turns[0].marks else whole.prompt,
        notes=tuple(note for note in whole.notes if note.kind not in _NEVER_STORED),
        marks=tuple(mark for mark in whole.marks if mark not in (BY_HOST, RECOVERED)),
    )


def joined(first: Exchange, later: Exchange) -> Exchange:
    """`first`, with all that the assistant said and did in `later`."""
    before = filter(None, [first.closing] if later.narration else [])
    closings = [later.closing] if later.narration else [first.closing, later.closing]
    marks = (mark for mark in first.marks if not (later.answer and mark in ENDINGS))
    notes = (note for note in later.notes if note.kind != "typed")
    return first._replace(
        narration=(*first.narration, *before, *later.narration),
        closing="\n\n".join(filter(None, closings)),
        files=tuple(dict.fromkeys((*first.files, *later.files))),
        notes=tuple(dict.fromkeys((*first.notes, *notes))),
        marks=tuple(dict.fromkeys((*marks, *later.marks))),
        activity=(*first.activity, *later.activity),
    )


def disowned(turn: Exchange) -> Exchange:
    """The turn with all of its text reported as the host's."""
    texts = (
        turn.answer,
        *turn.files,
        *(note.text for note in turn.notes if note.kind not in (TIMES, OFFSET)),
    )
    notes = tuple(Note(DISCARDED, text) for text in texts)
    return Exchange(turn.prompt, time=turn.time, id=turn.id, notes=notes, marks=(BY_HOST,))


def originals_of(session: Session) -> list[str]:
    """The keys of the sessions that the host copied turns from."""
    notes = (note for turn in session.exchanges for note in turn.notes)
    return sorted({text for kind, text in notes if kind == ORIGINAL})


def is_empty(exchange: Exchange) -> bool:
    return not (exchange.prompt or exchange.narration or exchange.closing or exchange.notes)
