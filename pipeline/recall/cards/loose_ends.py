"""What a session left unfinished, only where its last exchange shows it."""

import re

from pipeline.recall import junk, prose
from pipeline.recall.cards import gist
from pipeline.recall.cards.stretch import Found, Stretch, request_of
from pipeline.recall.cards.topic import names_work
from pipeline.session import Exchange

_COURTESIES = """
    approach prefer else sound further adjust adjustments details detail explain instead specific
    aspects questions suggestions direction options ready actual using read examine closely detailed
"""
_PENDING_HEADING = r"(?im)^[\W\d]{0,12}pending(?: tasks| work)?[* ]*(?::[* ]*|$)"
_NEXT_HEADING = r"\n\s*\n[\W\d]{0,12}[A-Z][\w ]+:|\n\d+\. [A-Z*][\w *]+:|\n#"


def find(stretch: Stretch, topic: str) -> Found | None:
    for position, exchange in reversed(stretch):
        if exchange.answer or not exchange.prompt.startswith(("/", "!")):  # such as /exit
            text = _evidence(exchange, topic)
            return Found("unfinished", position, text) if text else None
    return None


def _evidence(last: Exchange, topic: str) -> str:
    # After a compaction in the middle of its work, the assistant carries on to a closing answer.
    has_carried_on = last.closing and "compacted" not in last.marks
    if not has_carried_on and (tasks := _pending(dict(last.notes).get("summary", ""))):
        return f"Unfinished: {tasks}"
    ends_by_itself = {"observation", "commit", "pull-request"} & dict(last.notes).keys()
    if "interrupted" in last.marks or not (last.closing or ends_by_itself):
        request = request_of(last) or gist.of_plan(dict(last.notes).get("plan", ""))
        if request == topic:
            return "Unfinished: it stopped before an answer."
        is_clear = names_work(request, is_opening=not junk.leans_on_context(request))
        return f"Unfinished: {request}" if is_clear else ""
    return f"Left open: {question}" if (question := _closing_question(last.closing)) else ""


def _closing_question(answer: str) -> str:
    """The question that an answer ends on, unless it is a courtesy or needs the rest."""
    last = prose.plain(answer.rstrip().rpartition("\n")[2][-gist.READ :])
    question = prose.sentences(last)[-1] if last.endswith(("?", "？")) else ""
    subject = " ".join(set(junk.subject_words(question)).difference(_COURTESIES.split()))
    is_clear = prose.word_count(subject) >= 2 and not junk.leans_on_context(question)
    return question if is_clear and len(question) <= gist.REQUEST_LENGTH else ""


def _pending(summary: str) -> str:
    """The first tasks under a summary's heading for pending work."""
    if not (heading := re.search(_PENDING_HEADING, summary)):
        return ""
    section = re.split(_NEXT_HEADING, summary[heading.end() :][: gist.READ], maxsplit=1)[0]
    tasks = [prose.plain(block) for block in prose.blocks(section)]
    if not tasks or re.match(r"(?i)\W*(?:none|no\b|nothing|all\b|n/a)", tasks[0]):
        return ""
    about_the_chat = r"(?i)^user |the user"
    work = [task for task in tasks if not (junk.is_chore(task) or re.search(about_the_chat, task))]
    return gist.joined(work, gist.ANSWER_LENGTH)
