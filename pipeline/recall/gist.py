"""The gist of a prompt, an answer or a note, in its own words. Empty where it has none."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile, tee

from pipeline.recall import junk, prose

READ = 3000  # characters: what a text is about is said near its start
PARAGRAPH, PARAGRAPHS = 600, 8  # how much of an answer is looked through
REQUEST_LENGTH, ANSWER_LENGTH = 220, 280

_LEAD_IN = (
    r"(?i)^(?:/\S+ +|(?:q|question|[a-d]|\d)[:)] +|(?:ok(?:ay)?|so|hey|hi|now|next|also|and|yes|yeah|great|thanks|please|done"
    r"|fixed|perfect|sure|got it|good catch|you(?:'re| are) right)(?: ?[,.:!—–]+| -) +|(?:please|so) +)+"
)
_REPORT = (
    r"(?i)^(?:solution: |(?:i|we)(?:'ve| have)? (?:\w+ly )?)?(?:\w+ed|made|put|set|split|built|wrote)\b"
    r"|\b(?:ha(?:s|ve) been|is now|are now|now \w+s)\b"
)


def of_request(prompt: str) -> str:
    """Its first sentences that have a subject, up to any code."""
    blocks = takewhile(lambda block: block != prose.CODE, prose.blocks(prompt[:READ]))
    line = ""
    for block in blocks:
        line = (
            f"{line}{';' if line[-1:].isalnum() else ''} {prose.plain(block[:PARAGRAPH])}".lstrip()
        )
        # What a colon introduces is mostly pasted, so it is taken only where the words need it.
        if len(line) > REQUEST_LENGTH or len(junk.subject_words(line)) >= 4 + 2 * line.endswith(
            ":"
        ):
            break
    line = re.sub(_LEAD_IN, "", line).rstrip(":")
    length = prose.room_for(line, REQUEST_LENGTH)
    whole = prose.opening(line, length)
    if whole and whole != line and junk.is_chore(whole):  # as in "Can you check this? ..."
        line = line[len(whole) :].lstrip()
    return prose.shortened(line, length)


def of_answer(answer: str) -> str:
    """Its first paragraph that states something, with the list that it introduces."""
    blocks = prose.blocks(answer[:READ])
    for _ in range(PARAGRAPHS):
        block = next(blocks, prose.CODE)
        if block == prose.CODE or prose.is_heading(block) or prose.is_item(block):
            continue
        line = " ".join(statements_in(re.sub(_LEAD_IN, "", prose.plain(block[:PARAGRAPH]))))
        whole = prose.opening(line, prose.room_for(line, ANSWER_LENGTH))
        if whole.endswith((":", "：")):
            blocks, following = tee(blocks)
            whole = _with_list(whole, following)
        if _stands_alone(whole):
            return whole
    return ""


def reports_a_change(statement: str) -> bool:
    return re.search(_REPORT, statement) is not None


def statements_in(line: str) -> Iterator[str]:
    for sentence in prose.sentences(line):
        is_junk = junk.is_small_talk(sentence) or junk.is_status(sentence)
        if prose.word_count(sentence) >= 3 and not (is_junk or sentence.endswith(("?", "？"))):
            yield sentence


def of_plan(plan: str) -> str:
    """Its heading, or else its first line."""
    blocks = [block for block in islice(prose.blocks(plan[:READ]), 3) if block != prose.CODE]
    headings = [block for block in blocks if block.startswith("#")]
    for block in (*headings, *blocks):
        line = re.sub(r"(?i)^(?:implementation )?plan\b\W*", "", prose.plain(block))
        if prose.word_count(line) >= 2 and not junk.is_chore(line):
            return prose.shortened(line, REQUEST_LENGTH)
    return ""


def of_choice(choice: str) -> str:
    question, _, answer = (prose.plain(part) for part in choice[:READ].partition("\n"))
    is_next_step = re.search(r"(?i)do next|(?:like|want) to proceed", question)
    if not answer or is_next_step or junk.is_chore(f"{question} {answer}"):
        return ""
    answer = re.sub(r"(?i) ?\(recommended\)", "", answer)
    asked = question if len(question) <= REQUEST_LENGTH else prose.sentences(question)[-1]
    return f"{prose.shortened(asked, REQUEST_LENGTH)} Chosen: {prose.shortened(answer, 160)}"


def closing_question(answer: str) -> str:
    """The question that an answer ends on, unless it is a courtesy or needs the rest."""
    last = prose.plain(answer.rstrip().rpartition("\n")[2][-READ:])
    if not last.endswith(("?", "？")):
        return ""
    question = prose.sentences(last)[-1]
    is_short = len(question) <= REQUEST_LENGTH
    subject = [word for word in junk.subject_words(question) if word not in _COURTESIES]
    has_subject = prose.word_count(" ".join(subject)) >= 2
    return question if is_short and has_subject and not junk.leans_on_context(question) else ""


def pending_in(summary: str) -> str:
    """The first tasks under a summary's heading for pending work."""
    heading = r"(?im)^[\W\d]*pending(?: tasks| work)?\W*?(?::\W*?|$)"
    section = r"(?s)(.*?)(?:\n\s*\n[\W\d]*[A-Z][\w ]+:|\n\d+\. [A-Z*][\w *]+:|\n#|\Z)"
    if not (found := re.search(heading, summary)):
        return ""
    body = re.match(section, summary[found.end() :])
    tasks = [prose.plain(block) for block in prose.blocks(body[1] if body else "")]
    if not tasks or re.match(r"(?i)\W*(?:none|no\b|nothing|all\b|n/a)", tasks[0]):
        return ""
    return joined(
        [
            task
            for task in tasks
            if not (junk.is_chore(task) or re.search(r"(?i)^user |the user", task))
        ],
        ANSWER_LENGTH,
    )


def joined(items: Sequence[str], length: int) -> str:
    """As many whole items as fit."""
    kept: list[str] = []
    for item in items:
        if len("; ".join([*kept, item])) > length:
            break
        kept.append(item.rstrip(".:;"))
    return "; ".join(kept)


def _with_list(introduction: str, following: Iterable[str]) -> str:
    items = [block for block in takewhile(prose.is_item, following) if not block[0].isspace()]
    stated = [line for line in map(prose.plain, items[:6]) if not junk.is_status(line)]
    whole = list(takewhile(lambda line: not line.endswith(":"), stated))
    if listed := joined(whole, ANSWER_LENGTH - len(introduction)):
        return f"{introduction} {listed}."
    *before, last = prose.sentences(introduction)
    is_whole = reports_a_change(last) and not junk.is_chore_word(last[:-1].rpartition(" ")[2])
    return " ".join([*before, f"{last[:-1]}."] if is_whole else before)


def _stands_alone(line: str) -> bool:
    has_subject = prose.word_count(" ".join(junk.subject_words(line))) >= 2
    is_aside = re.match(
        r"(?i)(?:the )?problem(?::| was)|before:|looking|notice|based on|recommendation", line
    )
    start = " ".join(line.split()[:2])
    return (
        has_subject
        and not (is_aside or junk.leans_on_context(start))
        and prose.word_count(line) >= 4
    )


_COURTESIES = frozenset(
    "approach prefer else sound want further adjust adjustments details detail explain instead"
    " specific aspects questions suggestions way direction options any these ready".split()
)
