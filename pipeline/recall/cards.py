"""A session's cards, one for each branch: the few statements that a brief can quote."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile, tee
from typing import NamedTuple

from pipeline.recall import gist, junk, prose
from pipeline.recall.passages import identity_of
from pipeline.recall.statements import TRUNKS, Kind, Statement
from pipeline.session import ERASED, Exchange, NoteKind, Session

MOST_FILES = 5
LAST_REQUESTS = 2
LOOKED_AT, CONCLUSIONS = 8, 4  # exchanges, for a topic and for an outcome
SHORT_START = 3  # exchanges on the trunk that are really the start of the branch that follows

_CHANGE_OF_MIND = r"(?i)\b(?:actually|thinking again|second thought|changed my mind|decided?|revert|switch to|go back to)\b"


class Placed(NamedTuple):
    position: int
    exchange: Exchange


Found = tuple[Kind, int, str]  # with the position of its exchange, and its text


def statements_of(session: Session) -> Iterator[Statement]:
    told = [
        Placed(position, exchange)
        for position, exchange in enumerate(session.exchanges)
        if "sensitive" not in exchange.marks
    ]
    # A host makes the title from the chat, and so perhaps from a sensitive exchange.
    title = session.title if len(told) == len(session.exchanges) else ""
    for branch, stretch in _by_branch(told).items():
        is_last = stretch[-1].position == len(session.exchanges) - 1
        ended = stretch[-1].exchange.time or session.updated or session.started
        for kind, position, text in _card(stretch, title, is_last=is_last):
            yield Statement(kind, position, identity_of(session, position), ended, branch, text)
        for kind, position, text in (
            *_decisions(stretch),
            *(_requests(stretch) if is_last else ()),
        ):
            time = session.exchanges[position].time or ended
            yield Statement(kind, position, identity_of(session, position), time, branch, text)
        title = ""


def _by_branch(told: Sequence[Placed]) -> dict[str, list[Placed]]:
    stretches: dict[str, list[Placed]] = {}
    branch = next((each.exchange.branch for each in told if each.exchange.branch), "")
    for each in told:
        branch = each.exchange.branch or branch
        stretches.setdefault(branch, []).append(each)
    if len(stretches) > 1:
        (first, start), (second, rest), *_ = stretches.items()
        if first in TRUNKS and start[-1].position < min(rest[0].position, SHORT_START):
            stretches[second] = stretches.pop(first) + rest
    return stretches


def _card(stretch: Sequence[Placed], title: str, *, is_last: bool) -> Iterator[Found]:
    if topic := next(_topics(stretch, title), None):
        yield topic
        yield from islice(_outcomes(stretch, topic[2]), 1)
        yield from _files(stretch)
        yield from _unfinished(stretch, topic[2]) if is_last else ()


def _topics(stretch: Sequence[Placed], title: str) -> Iterator[Found]:
    """What could name the work, best first."""
    if title.strip() and not junk.is_chore(title):
        yield "topic", stretch[0].position, prose.shortened(prose.plain(title), gist.REQUEST_LENGTH)
    for position, plan in _notes(stretch, "plan"):
        if heading := gist.of_plan(plan):
            yield "topic", position, heading
    early, asked = tee((at, _request(exchange)) for at, exchange in stretch[:LOOKED_AT])
    # The opening prompt has no earlier talk to lean on. Later ones mostly do.
    at, opening = next(((at, text) for at, text in early if not junk.is_chore(text)), (0, ""))
    is_opening = stretch[0].position == 0 and not any(e.closing[200:] for _, e in stretch[:at])
    if is_opening and _names_work(opening, is_opening=True):
        yield "topic", at, opening
    for kind in ("commit", "observation"):
        subjects = ((position, _first_line(text)) for position, text in _notes(stretch, kind))
        yield from (("topic", *each) for each in subjects if not junk.is_chore_commit(each[1]))
    for position, exchange in _conclusions(stretch):
        told = prose.sentences(gist.of_answer(exchange.closing) if exchange.files else "")[0]
        if gist.reports_a_change(told) and len(junk.subject_words(told)) >= 4:
            yield "topic", position, told
    requests = list(asked)
    yield from (("topic", *each) for each in requests if _names_work(each[1], is_opening=False))
    if is_opening and prose.word_count(opening) >= 2 and not junk.asks_for_a_verdict(opening):
        yield "topic", at, opening
    yield from (("errand", *each) for each in requests if prose.word_count(each[1]) >= 4)


def _names_work(request: str, *, is_opening: bool) -> bool:
    subject = prose.word_count(" ".join(junk.subject_words(request)))
    if request.endswith("…") or junk.asks_for_a_verdict(request) or junk.is_chore(request):
        return False
    if is_opening and subject >= 3:
        return prose.word_count(request) > 3
    return subject >= 2 and prose.word_count(request) > 5 and not junk.leans_on_context(request)


def _outcomes(stretch: Sequence[Placed], topic: str) -> Iterator[Found]:
    commits = [(at, _first_line(text)) for at, text in _notes(stretch, "commit")]
    commits = [
        (at, text) for at, text in commits if text != topic and not junk.is_chore_commit(text)
    ]
    pulls = [f"Pull request: {_first_line(text)}" for _, text in _notes(stretch, "pull-request")]
    if commits:
        subjects = list(dict.fromkeys(subject for _, subject in commits))[-3:]
        committed = f"Committed: {gist.joined(subjects, gist.ANSWER_LENGTH)}."
        yield "outcome", commits[-1][0], " ".join([committed, *pulls[-1:]])
    for position, exchange in _conclusions(stretch):
        observed = [text for kind, text in exchange.notes if kind == "observation"]
        told = gist.of_answer(exchange.closing or "".join(observed[-1:]).partition("\n")[2])
        if told.startswith(topic):
            break
        if told and (len(stretch) <= SHORT_START or _is_telling(told, topic)):
            yield "outcome", position, " ".join([f"Outcome: {told}", *pulls[-1:]])
    if pulls:
        yield "outcome", stretch[-1].position, pulls[-1]


def _conclusions(stretch: Sequence[Placed]) -> Iterable[Placed]:
    """The exchanges that could say how it ended, best first.

    A long session ends in tidying up, so there the biggest edit goes first, unless the person
    changed their mind after it.
    """
    latest_first = [
        each for each in reversed(stretch) if each.exchange.closing or each.exchange.notes
    ]
    edits = [each for each in latest_first if each.exchange.files]
    if not edits or len(stretch) <= SHORT_START:
        return islice((each for each in latest_first if _is_work(each.exchange)), CONCLUSIONS)
    edits.sort(key=lambda each: sum("test" not in f for f in each.exchange.files), reverse=True)
    later = takewhile(lambda each: each.position > edits[0].position, latest_first)
    changes = [each for each in later if re.search(_CHANGE_OF_MIND, each.exchange.prompt[:200])]
    return [*changes, *edits][:CONCLUSIONS]


def _is_telling(told: str, topic: str) -> bool:
    """Whether it is about the topic, and adds to it."""
    stems, known = ({word[:5] for word in junk.subject_words(text)} for text in (told, topic))
    return len(stems - known) >= (3 if stems & known else 7)


def _is_work(exchange: Exchange) -> bool:
    prompt = exchange.prompt
    is_errand = junk.asks_for_a_verdict(prompt) or (prompt and junk.is_chore(prompt))
    return bool(exchange.files) or not is_errand or gist.reports_a_change(exchange.closing[:80])


def _files(stretch: Sequence[Placed]) -> Iterator[Found]:
    """Those that were edited most often. One outside the repository keeps an absolute path."""
    edited = Counter(file for _, exchange in stretch for file in exchange.files)
    inside = [file for file, _ in edited.most_common() if not re.match(r"[/~\\]|\.\.|\w:", file)]
    if inside:
        yield (
            "files",
            stretch[-1].position,
            prose.one_line(f"Edited: {', '.join(inside[:MOST_FILES])}"),
        )


def _unfinished(stretch: Sequence[Placed], topic: str) -> Iterator[Found]:
    """Only on evidence in the last exchange. A shell command or `/exit` after it does not count."""
    spoken = [
        each
        for each in stretch
        if each.exchange.answer or each.exchange.prompt[:1] not in ("/", "!")
    ]
    if not spoken:
        return
    position, last = spoken[-1]
    request = _request(last)
    summaries = [text for kind, text in last.notes if kind == "summary"]
    # After a compaction in the middle of its work, the assistant carries on to a closing answer.
    has_carried_on = last.closing and (last.narration or not last.prompt)
    if summaries and not has_carried_on and (tasks := gist.pending_in(summaries[-1])):
        yield "unfinished", position, f"Unfinished: {tasks}"
    elif "interrupted" in last.marks or not (last.closing or last.notes):
        if request == topic:
            yield "unfinished", position, "Unfinished: it stopped before an answer."
        elif _names_work(request, is_opening=not junk.leans_on_context(request)):
            yield "unfinished", position, f"Unfinished: {request}"
    elif question := gist.closing_question(last.closing):
        yield "unfinished", position, f"Left open: {question}"


def _decisions(stretch: Sequence[Placed]) -> Iterator[Found]:
    """Never from cue words such as "always", which are wrong seven times in eight."""
    for position, plan in _notes(stretch, "plan"):
        if heading := gist.of_plan(plan):
            yield "plan", position, f"Approved plan: {heading}"
    for position, choice in _notes(stretch, "choice"):
        if chosen := gist.of_choice(choice):
            yield "choice", position, chosen


def _requests(stretch: Sequence[Placed]) -> list[Found]:
    """The last things that were asked, which a session gets back after a compaction."""
    asked = ((position, _request(exchange)) for position, exchange in reversed(stretch[-6:]))
    found: list[Found] = []
    for position, request in asked:
        if prose.word_count(request) >= 4 and not junk.is_chore(request):
            found.append(("request", position, f"Asked: {request}"))
        if len(found) == LAST_REQUESTS:
            break
    return found


def _request(exchange: Exchange) -> str:
    typed = next((text for kind, text in exchange.notes if kind == "typed"), "")
    is_an_answer = any(kind == "choice" for kind, _ in exchange.notes)
    text = "" if is_an_answer or exchange.prompt == ERASED else typed or exchange.prompt
    return gist.of_request(text)


def _notes(stretch: Sequence[Placed], wanted: NoteKind) -> list[tuple[int, str]]:
    return [
        (position, text)
        for position, exchange in stretch
        for kind, text in exchange.notes
        if kind == wanted and text.strip()
    ]


def _first_line(text: str) -> str:
    return prose.shortened(prose.plain(text.strip().partition("\n")[0][: gist.READ]), 120)
