"""A session's cards, one for each branch: the few statements that a brief can quote."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import PureWindowsPath

from pipeline.recall import junk, prose
from pipeline.recall.cards import gist, loose_ends, outcome, topic
from pipeline.recall.cards.stretch import Found, Stretch, by_branch, notes_in, request_of
from pipeline.recall.passages import identity_of
from pipeline.recall.statements import Statement
from pipeline.session import Session

MOST_FILES = 5
LAST_REQUESTS = 2


def statements_of(session: Session) -> Iterator[Statement]:
    # A host makes the title from the chat, and so perhaps from a sensitive exchange.
    title = "" if any("sensitive" in each.marks for each in session.exchanges) else session.title
    for branch, stretch in by_branch(session).items():
        is_last = stretch[-1].position == len(session.exchanges) - 1
        ended = stretch[-1].exchange.time or session.updated or session.started
        for kind, position, text in _card(stretch, title, is_last=is_last):
            yield Statement(kind, position, identity_of(session, position), ended, branch, text)
        requests = islice(_requests(stretch), LAST_REQUESTS if is_last else 0)
        for kind, position, text in (*_decisions(stretch), *requests):
            time = session.exchanges[position].time or ended
            yield Statement(kind, position, identity_of(session, position), time, branch, text)
        title = ""  # it names the work that the session began with


def _card(stretch: Stretch, title: str, *, is_last: bool) -> Iterator[Found]:
    if head := next(topic.candidates(stretch, title), None):
        yield head
        yield from islice(outcome.candidates(stretch, head.text), 1)
        yield from _files(stretch)
        if is_last and (loose_end := loose_ends.find(stretch, head.text)):
            yield loose_end


def _files(stretch: Stretch) -> Iterator[Found]:
    """Those of the repository that were edited most often."""
    edited = Counter(file for _, exchange in stretch for file in exchange.files)
    inside = (file for file, _ in edited.most_common() if not _is_outside(file))
    if listed := ", ".join(islice(inside, MOST_FILES)):
        yield Found("files", stretch[-1].position, prose.one_line(f"Edited: {listed}"))


def _is_outside(file: str) -> bool:
    return file.startswith(("~", "..")) or bool(PureWindowsPath(file).anchor)


def _decisions(stretch: Stretch) -> Iterator[Found]:
    """Never from cue words such as "always", which are wrong seven times in eight."""
    for position, plan in notes_in(stretch, "plan"):
        if heading := gist.of_plan(plan):
            yield Found(
                "plan", position, f"Approved plan: {heading}{gist.purpose_of(plan, heading)}"
            )
    for position, choice in notes_in(stretch, "choice"):
        if chosen := gist.of_choice(choice):
            yield Found("choice", position, chosen)


def _requests(stretch: Stretch) -> Iterator[Found]:
    """The last things that were asked, which a session gets back after a compaction."""
    for position, exchange in reversed(stretch[-6:]):
        request = request_of(exchange)
        if prose.word_count(request) >= 4 and not junk.is_chore(request):
            yield Found("request", position, f"Asked: {request}")
