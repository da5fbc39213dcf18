"""A session's cards, one for each branch: the few statements that a brief can quote."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from pipeline.model.session import Exchange, Session
from pipeline.views.index import junk, prose
from pipeline.views.index.cards import gist, outcome, state, topic
from pipeline.views.index.cards.topic import names_work
from pipeline.views.index.cards.work import Found, Work, by_branch, is_outside, notes_in, request_of
from pipeline.views.index.commands import checks, pitfalls, shell
from pipeline.views.index.statements import WORK, Kind, Statement

MOST_FILES = 5


def statements_of(session: Session) -> Iterator[Statement]:
    """Its cards, its decisions, its working state, and what its commands teach."""
    yield from cards_of(session)
    refs, runs, works = session.refs(), shell.runs_of(session), by_branch(session)
    branches = {position: branch for branch, work in works.items() for position, _ in work}
    found = [decision for work in works.values() for decision in _decisions(work)]
    checked = checks.among(runs)
    found += (*state.state_of(session, runs, checked), *_lessons(runs, checked))
    for place, (kind, position, text, subject) in zip(_places(found), found, strict=True):
        ref, branch = refs[position], branches[position]
        time = ref.exchange.time or session.updated or session.started
        yield Statement(kind, position, ref.identity, time, branch, text, place, subject)


def cards_of(session: Session) -> Iterator[Statement]:
    # A host makes the title from the chat, and so perhaps from a sensitive exchange.
    title = "" if any("sensitive" in each.marks for each in session.exchanges) else session.title
    refs = session.refs()
    for branch, work in by_branch(session).items():
        first, last = work[0].position, work[-1].position
        ended = work[-1].exchange.time or session.updated or session.started
        for kind, position, text, _ in _card(work, title, is_last=last == len(refs) - 1):
            is_title = kind == "topic" and text == gist.of_first_line(title)
            place = f"{first}" if is_title else f"{first}:{last}"
            kind = "scripted" if kind in WORK and _is_scripted(session) else kind
            yield Statement(kind, position, refs[position].identity, ended, branch, text, place)
        title = ""  # it names the work that the session began with


def _is_scripted(session: Session) -> bool:
    """Some apps drive a host as a script would, but a person in them goes on talking."""
    return len(session.exchanges) == 1 and "scripted" in session.exchanges[0].marks


def _places(found: list[Found]) -> Iterator[str]:
    """Each one's position, and its number where an exchange has several of a kind."""
    counts, seen = Counter(each[:2] for each in found), Counter[tuple[Kind, int]]()
    for kind, position, *_ in found:
        is_one_of_several = counts[kind, position] > 1
        yield f"{position}:{seen[kind, position]}" if is_one_of_several else f"{position}"
        seen[kind, position] += 1


def _card(work: Work, title: str, *, is_last: bool) -> Iterator[Found]:
    if head := next(topic.candidates(work, title), None):
        yield head
        yield from islice(outcome.candidates(work, head.text), 1)
        yield from _files(work)
        if is_last and (unfinished := _unfinished(work, head.text)):
            yield unfinished


def _files(work: Work) -> Iterator[Found]:
    """Those of the repository that were edited most often."""
    edited = Counter(file for _, exchange in work for file in exchange.files)
    inside = (file for file, _ in edited.most_common() if not is_outside(file))
    if listed := ", ".join(islice(inside, MOST_FILES)):
        yield Found("files", work[-1].position, prose.one_line(f"Edited: {listed}"))


def _decisions(work: Work) -> Iterator[Found]:
    """Never from cue words such as "always", which are wrong seven times in eight."""
    for position, plan in notes_in(work, "plan"):
        if heading := gist.of_plan(plan):
            yield Found("plan", position, f"Approved plan: {heading}{gist.purpose_of(plan)}")
    for position, choice in notes_in(work, "choice"):
        if chosen := gist.of_choice(choice):
            yield Found("choice", position, chosen)


def _lessons(runs: Sequence[shell.Run], checked: checks.Checks) -> Iterator[Found]:
    for position, error, remedy, text in pitfalls.pitfalls_in(runs):
        yield Found("pitfall", position, text, f"{error}\n{remedy}")
    for position, kind, text, name in checks.usual(checked):
        yield Found("test" if kind == "test" else "lint", position, text, name)


_COURTESIES = """
    approach prefer else sound further adjust adjustments details detail explain instead specific
    aspects questions suggestions direction options ready actual using read examine closely detailed
"""
_LEAVING = r"/(?:exit|quit|clear|compact|resume|rename|export|cost|usage|context|status|model)\b"
_PENDING_HEADING = r"(?im)^[\W\d]{0,12}pending(?: tasks| work)?[* ]*(?::[* ]*|$)"
_NEXT_HEADING = r"\n\s*\n[\W\d]{0,12}[A-Z][\w ]+:|\n\d+\. [A-Z*][\w *]+:|\n#"


def _unfinished(work: Work, topic: str) -> Found | None:
    """What a session left unfinished, only where its last exchange shows it."""
    for position, exchange in reversed(work):
        if exchange.answer or not re.match(_LEAVING, exchange.prompt):
            text = _evidence(exchange, topic)
            return Found("unfinished", position, text) if text else None
    return None


def _evidence(last: Exchange, topic: str) -> str:
    # After a compaction in the middle of its work, the assistant carries on to a closing answer.
    has_carried_on = last.closing and "compacted" not in last.marks
    if not has_carried_on and (tasks := _pending(dict(last.notes).get("summary", ""))):
        return f"Unfinished: {tasks}"
    if last.prompt.startswith(("/", "!")) and not last.answer:  # the person did it themselves
        return ""
    ends_by_itself = {"observation", "commit", "pull-request"} & dict(last.notes).keys()
    if "interrupted" in last.marks or not (last.closing or ends_by_itself):
        request = request_of(last)
        if request == topic:
            return "Unfinished: it stopped before an answer."
        is_clear = names_work(request, is_opening=not junk.leans_on_context(request))
        return f"Unfinished: {request}" if is_clear else ""
    return f"Left open: {question}" if (question := _closing_question(last.closing)) else ""


def _closing_question(answer: str) -> str:
    """The question that an answer ends on, if it stands alone and is no courtesy or formality."""
    last = prose.plain(answer.rstrip().rpartition("\n")[2][-gist.READ :])
    question = prose.sentences(last)[-1] if last.endswith(("?", "？")) else ""
    subject = " ".join(set(junk.subject_words(question)).difference(_COURTESIES.split()))
    is_clear = prose.word_count(subject) >= 2 and not junk.leans_on_context(question)
    is_wanted = len(question) <= gist.REQUEST_LENGTH and not junk.asks_leave(question)
    return question if is_clear and is_wanted else ""


def _pending(summary: str) -> str:
    """The first tasks under a summary's heading for pending work."""
    if not (heading := re.search(_PENDING_HEADING, summary)):
        return ""
    section = re.split(_NEXT_HEADING, summary[heading.end() :][: gist.READ], maxsplit=1)[0]
    tasks = [prose.plain(block) for block in prose.blocks(section)]
    if not tasks or re.match(r"(?i)\W*(?:none|no\b|nothing|all\b|n/a)", tasks[0]):
        return ""
    return gist.joined(tasks, gist.ANSWER_LENGTH)
