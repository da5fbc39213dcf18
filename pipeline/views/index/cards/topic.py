"""What names a piece of work."""

import re
from collections.abc import Iterator
from itertools import tee

from pipeline.views.index import junk, prose
from pipeline.views.index.cards import gist, outcome
from pipeline.views.index.cards.work import SHORT, Found, Work, notes_in, request_of
from pipeline.views.index.english import is_function_word

LOOKED_AT = 8  # prompts
REAL_ANSWER = 200  # characters, after which the next prompt may well refer to it

_TASK = (
    r"(?i)\b(?:add|allow|change|configure|create|debug|disable|drop|enable|fix|implement|include"
    r"|investigate|make|migrate|move|port|refactor|remove|rename|replace|rewrite|set up|split"
    r"|support|switch|upgrade|write|bug|we should|i want|i'd like)\b"
)
_DETAIL = r"(?i)test|\bline \d|\.\w+:\d|^the (?:code|function|fix)\b"
_PASTED = r"[❯⨯✓•│]|\.\w+:\d+:\d+|\w=\s|[{}]"


def candidates(work: Work, title: str) -> Iterator[Found]:
    """Best first. Only the opening prompt has no earlier talk to lean on; later ones mostly do."""
    if not junk.is_chore(title):
        yield Found("topic", work[0].position, gist.of_first_line(title))
    for position, plan in notes_in(work, "plan"):
        if heading := gist.of_plan(plan):
            yield Found("topic", position, heading)
    asked = (Found("topic", at, request_of(exchange)) for at, exchange in work[:LOOKED_AT])
    early, later, last_resort = tee(asked, 3)
    opening = _opening(work, early)
    is_clear = opening and names_work(opening.text, is_opening=True)
    # A long session that opens with a question has mostly gone on to do something else.
    if opening and is_clear and (len(work) <= SHORT or _sets_a_task(opening.text)):
        yield _graded(opening)
    yield from _reported(work)
    if opening and is_clear:
        yield _graded(opening)
    for request in later:
        if _sets_a_task(request.text) and names_work(request.text, is_opening=False):
            yield request._replace(kind="vague")
    if opening and prose.word_count(opening.text) >= 2:
        yield opening._replace(kind="vague")
    for request in last_resort:
        if prose.word_count(request.text) >= 4:
            yield request._replace(kind="errand")


def names_work(request: str, *, is_opening: bool) -> bool:
    if request.endswith("…") or re.search(_PASTED, request):
        return False
    if is_opening and junk.subject_size(request) >= 3:
        return prose.word_count(request) > 3
    is_substantial = junk.subject_size(request) >= 2 and prose.word_count(request) > 5
    return is_substantial and not junk.leans_on_context(request)


def _graded(request: Found) -> Found:
    is_firm = _sets_a_task(request.text) and not junk.leans_on_context(request.text)
    return (
        request
        if is_firm and junk.subject_size(request.text) >= 3
        else request._replace(kind="vague")
    )


def _sets_a_task(request: str) -> bool:
    """Where it cannot tell, as in another language, it takes the person's word for it."""
    is_english = any(map(is_function_word, request.split()))
    return not is_english or re.search(_TASK, request) is not None


def _opening(work: Work, requests: Iterator[Found]) -> Found | None:
    first = next((request for request in requests if not junk.is_chore(request.text)), None)
    if not first or work[0].position > 0 or junk.asks_for_a_verdict(first.text):
        return None
    before = (exchange for position, exchange in work if position < first.position)
    return None if any(len(exchange.closing) > REAL_ANSWER for exchange in before) else first


def _reported(work: Work) -> Iterator[Found]:
    """The work as the assistant described it."""
    for position, note in (*notes_in(work, "commit"), *notes_in(work, "observation")):
        if not junk.is_chore_commit(subject := gist.of_first_line(note)):
            yield Found("topic", position, subject)
    for position, exchange in outcome.conclusions(work):
        if exchange.files:
            told = prose.sentences(gist.of_answer(exchange.closing))[0]
            if (
                gist.reports_a_change(told)
                and junk.subject_size(told) >= 4
                and len(told) <= gist.REQUEST_LENGTH
            ):
                yield Found("vague" if re.search(_DETAIL, told) else "topic", position, told)
