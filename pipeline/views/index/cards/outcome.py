"""How a piece of work ended."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile

from pipeline.model.session import Exchange
from pipeline.views.index import junk
from pipeline.views.index.cards import gist
from pipeline.views.index.cards.work import SHORT, Found, Placed, Work, notes_in
from pipeline.views.index.spelling import is_unspaced

MOST_COMMITS, MOST_CONCLUSIONS = 3, 4

_CHANGE_OF_MIND = (
    r"(?i)\b(?:actually|thinking again|second thought|changed my mind|decided?|revert|switch to"
    r"|go back to)\b"
)


def candidates(work: Work, topic: str) -> Iterator[Found]:
    """Best first, each with the pull request if there is one."""
    pulls = notes_in(work, "pull-request")[-1:]
    ending = [f"Pull request: {gist.of_first_line(text)}" for _, text in pulls]
    for position, text in (*_commits(work, topic), *islice(_answers(work, topic), 1)):
        yield Found("outcome", position, " ".join([text, *ending]))
    if pulls:
        yield Found("outcome", pulls[0][0], ending[0])


def conclusions(work: Work) -> Iterable[Placed]:
    """The exchanges that could say how it ended, best first.

    A long session ends in tidying up, so there the biggest edit goes first, unless the person
    changed their mind after it.
    """
    answered = [each for each in reversed(work) if each.exchange.closing or each.exchange.notes]
    edits = [each for each in answered if each.exchange.files]
    if not edits or len(work) <= SHORT:
        return islice((each for each in answered if _is_work(each.exchange)), MOST_CONCLUSIONS)
    edits.sort(key=lambda each: sum("test" not in f for f in each.exchange.files), reverse=True)
    later = takewhile(lambda each: each.position > edits[0].position, answered)
    changes = (each for each in later if _changes_course(each.exchange))
    return islice(chain(changes, edits), MOST_CONCLUSIONS)


def _commits(work: Work, topic: str) -> Iterator[tuple[int, str]]:
    subjects = {gist.of_first_line(text): at for at, text in notes_in(work, "commit")}
    telling = [each for each in subjects if each != topic and not junk.is_chore_commit(each)]
    if listed := gist.joined(telling[-MOST_COMMITS:], gist.ANSWER_LENGTH):
        yield subjects[telling[-1]], f"Committed: {listed}."


def _answers(work: Work, topic: str) -> Iterator[tuple[int, str]]:
    for position, exchange in conclusions(work):
        observed = dict(exchange.notes).get("observation", "").partition("\n")[2]
        told = gist.of_answer(exchange.closing or observed)
        if told.startswith(topic):
            return
        if exchange.files and len(work) > SHORT and _is_mere_talk(told):
            continue
        # A worse line is better than an earlier one that is no longer true.
        if told and (len(work) <= SHORT or _changes_course(exchange) or _adds_to(topic, told)):
            yield position, f"Outcome: {told}"


def _adds_to(topic: str, told: str) -> bool:
    """Whether it says more on the topic, or enough to stand without it."""
    stems, known = ({word[:5] for word in junk.subject_words(text)} for text in (told, topic))
    return len(stems - known) >= (3 if stems & known else 5) or any(map(is_unspaced, told))


def _is_mere_talk(told: str) -> bool:
    return told.isascii() and not gist.reports_a_change(told)


def _changes_course(exchange: Exchange) -> bool:
    return re.search(_CHANGE_OF_MIND, exchange.prompt[:200]) is not None


def _is_work(exchange: Exchange) -> bool:
    prompt = exchange.prompt
    if exchange.files or not prompt:
        return True
    if junk.is_chore(prompt):  # but "yes, go ahead" is answered with the work itself
        return gist.reports_a_change(gist.of_answer(exchange.closing))
    return not junk.asks_for_a_verdict(prompt)
