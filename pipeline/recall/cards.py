"""A session's cards, one for each branch: the few statements that a brief can quote."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipeline.recall import gist, junk, prose
from pipeline.recall.passages import identity_of
from pipeline.recall.statements import TRUNKS, Kind, Statement
from pipeline.session import ERASED, Exchange, NoteKind, Session

MOST_FILES = 5
LAST_REQUESTS = 2
SHORT_START = 3  # exchanges on the trunk that are really the start of the branch that follows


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
    outcome = next(_outcomes(stretch), None)
    topic = next(_topics(stretch, title), None)
    if not topic:
        return
    yield topic
    if outcome and outcome[2] != topic[2]:
        yield outcome
    yield from _files(stretch)
    if is_last:
        yield from _unfinished(stretch)


def _topics(stretch: Sequence[Placed], title: str) -> Iterator[Found]:
    """What could name the work, best first."""
    if title.strip() and not junk.is_chore(title):
        yield "topic", stretch[0].position, prose.shortened(prose.plain(title), gist.REQUEST_LENGTH)
    for position, plan in _notes(stretch, "plan"):
        if heading := gist.of_plan(plan):
            yield "topic", position, heading
    weak: list[Found] = []
    for position, exchange in stretch[:8]:
        request = _request(exchange)
        if junk.is_chore(request) or junk.asks_for_a_verdict(request):
            weak += [("errand", position, request)] if prose.word_count(request) >= 3 else []
        elif prose.word_count(request) > 5 and len(junk.subject_words(request)) > request.isascii():
            yield "topic", position, request
        elif prose.word_count(request) >= 2:
            weak.append(("topic", position, request))
    for kind in ("commit", "observation"):
        for position, text in _notes(stretch, kind):
            yield "topic", position, _first_line(text)
    yield from sorted(weak, key=lambda found: found[0] != "topic")


def _outcomes(stretch: Sequence[Placed]) -> Iterator[Found]:
    commits = [(at, _first_line(text)) for at, text in _notes(stretch, "commit")]
    commits = [(at, subject) for at, subject in commits if not junk.is_chore(subject)]
    requests = [f"Pull request: {_first_line(text)}" for _, text in _notes(stretch, "pull-request")]
    if commits:
        subjects = list(dict.fromkeys(subject for _, subject in commits))[-3:]
        committed = f"Committed: {gist.joined(subjects, gist.ANSWER_LENGTH)}."
        yield "outcome", commits[-1][0], " ".join([committed, *requests[-1:]])
    for position, exchange in reversed(stretch[-8:]):
        observed = [text for kind, text in exchange.notes if kind == "observation"]
        is_work = exchange.files or not exchange.prompt or not junk.is_chore(exchange.prompt)
        if junk.asks_for_a_verdict(exchange.prompt) and not exchange.files:
            continue
        told = gist.of_answer(exchange.closing) if is_work else ""
        if told := told or (
            gist.of_answer(observed[-1].replace("\n", ".\n\n", 1)) if observed else ""
        ):
            yield "outcome", position, " ".join([f"Outcome: {told}", *requests[-1:]])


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


def _unfinished(stretch: Sequence[Placed]) -> Iterator[Found]:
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
    if (
        summaries
        and not (last.answer and not last.prompt)
        and (tasks := gist.pending_in(summaries[-1]))
    ):
        yield "unfinished", position, f"Unfinished: {tasks}"
    elif "interrupted" in last.marks or not (last.closing or last.notes):
        if prose.word_count(request) >= 3 and not junk.is_chore(request):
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
