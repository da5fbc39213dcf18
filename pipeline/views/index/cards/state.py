"""A chat's working state, beyond its cards: what it needs to go on after losing its context."""

from collections.abc import Iterator, Sequence
from itertools import islice

from pipeline.model.session import Session
from pipeline.views.index import junk, prose
from pipeline.views.index.cards import gist
from pipeline.views.index.cards.orders import orders_in
from pipeline.views.index.cards.work import Found, Placed, is_outside, request_of
from pipeline.views.index.commands import checks
from pipeline.views.index.commands.shell import Run

MOST_FILES, LAST_REQUESTS, LAST_REFUSALS = 12, 2, 2


def state_of(session: Session, runs: Sequence[Run], checked: checks.Checks) -> Iterator[Found]:
    placed = map(Placed._make, enumerate(session.exchanges))
    latest = [each for each in placed if "sensitive" not in each.exchange.marks][::-1]
    for position, order in orders_in(session):
        yield Found("order", position, f"The user said: {order}")
    yield from _refusals(runs)
    yield from islice(_requests(latest), LAST_REQUESTS)
    yield from _edited(latest)
    yield from (Found("check", position, text) for position, text in checks.last(checked, runs))
    for position, exchange in latest[:1]:
        if answer := gist.of_answer(exchange.closing):
            yield Found("answer", position, f"Last answer: {answer}")


def _refusals(runs: Sequence[Run]) -> Iterator[Found]:
    """Not where the person let the same thing be done later."""
    refused = [number for number, run in enumerate(runs) if run.action.outcome == "refused"]
    for number in refused[-LAST_REFUSALS:]:
        run = runs[number]
        later = [each.action.text for each in runs[number:] if each.action.outcome == "ok"]
        names = [" ".join(step.name) for step in run.steps]
        if not all(any(name in text for text in later) for name in names):
            command = prose.clipped(run.action.text.partition("\n")[0], checks.LONGEST_COMMAND)
            yield Found("refusal", run.position, f"The user refused: `{command}`")


def _requests(latest: Sequence[Placed]) -> Iterator[Found]:
    for position, exchange in latest[:6]:
        request = request_of(exchange)
        if prose.word_count(request) >= 4 and not junk.is_chore(request):
            yield Found("request", position, f"Asked: {request}")


def _edited(latest: Sequence[Placed]) -> Iterator[Found]:
    """The latest first."""
    edits = [(at, file) for at, each in latest for file in each.files if not is_outside(file)]
    if files := list(dict.fromkeys(file for _, file in edits)):
        more = f", and {len(files) - MOST_FILES} more" if files[MOST_FILES:] else ""
        listed = prose.one_line(", ".join(files[:MOST_FILES]))
        yield Found("edited", edits[0][0], f"Edited: {listed}{more}")
