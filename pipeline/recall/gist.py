"""The gist of a prompt, an answer or a note, in its own words. Empty where it has none."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from pipeline.recall import junk, prose

READ = 3000  # characters: what a text is about is said near its start
REQUEST_LENGTH, ANSWER_LENGTH = 200, 280

_LEAD_IN = (
    r"(?i)^(?:/\S+ +|(?:ok(?:ay)?|so|hey|hi|now|next|also|and|yes|yeah|great|thanks|please|done"
    r"|fixed|perfect|sure|got it|good catch|you(?:'re| are) right)\b(?: ?[,.:!—–-]+)? +(?!(?:an?|the) ))+"
)


def of_request(prompt: str) -> str:
    """Its first sentences, up to any code."""
    paragraphs = takewhile(lambda block: block != prose.CODE, prose.blocks(prompt[:READ]))
    line = re.sub(_LEAD_IN, "", " ".join(map(prose.plain, paragraphs)))
    length = prose.room_for(line, REQUEST_LENGTH)
    whole = prose.opening(line, length)
    if whole and junk.is_chore(whole):  # "Can you check this? ..." says nothing without the rest
        return prose.shortened(line[len(whole) :].lstrip(), length) if line != whole else whole
    return prose.shortened(line, length)


def of_answer(answer: str, length: int = ANSWER_LENGTH) -> str:
    """Its first paragraph that states something, with the list that it introduces."""
    blocks = prose.blocks(answer[:READ])
    for place, block in enumerate(blocks[:8]):
        if block == prose.CODE or prose.is_heading(block) or prose.is_item(block):
            continue
        line = " ".join(statements_in(prose.plain(block)))
        whole = prose.opening(line, prose.room_for(line, length))
        if whole.endswith((":", "：")):
            whole = _with_list(whole, blocks[place + 1 :], length)
        if prose.word_count(whole) >= 5 and not _leans_on_context(whole):
            return whole
    return ""


def statements_in(line: str) -> Iterator[str]:
    for sentence in prose.sentences(line):
        is_junk = junk.is_small_talk(sentence) or junk.is_status(sentence)
        if prose.word_count(sentence) >= 3 and not (is_junk or sentence.endswith(("?", "？"))):
            yield sentence


def of_plan(plan: str) -> str:
    """Its heading, or else its first line."""
    blocks = [block for block in prose.blocks(plan[:READ]) if block != prose.CODE]
    headings = [block for block in blocks[:3] if block.startswith("#")]
    for block in (*headings, *blocks[:3]):
        line = re.sub(r"(?i)^(?:implementation )?plan\b\W*", "", prose.plain(block))
        if prose.word_count(line) >= 2 and not junk.is_chore(line):
            return prose.shortened(line, REQUEST_LENGTH)
    return ""


def of_choice(choice: str) -> str:
    question, _, answer = (prose.plain(part) for part in choice[:READ].partition("\n"))
    if not answer or junk.is_chore(f"{question} {answer}"):
        return ""
    answer = re.sub(r"(?i) ?\(recommended\)", "", answer)
    asked = question if len(question) <= REQUEST_LENGTH else prose.sentences(question)[-1]
    return f"{prose.shortened(asked, REQUEST_LENGTH)} Chosen: {prose.shortened(answer, 160)}"


def closing_question(answer: str) -> str:
    """The question that an answer ends on, unless it is a courtesy or needs the rest."""
    last = prose.plain((prose.blocks(answer[-READ:]) or [""])[-1])
    question = prose.sentences(last)[-1]
    is_open = question.endswith(("?", "？")) and len(question) <= REQUEST_LENGTH
    subject = [word for word in junk.subject_words(question) if word not in _COURTESIES]
    return question if is_open and prose.word_count(" ".join(subject)) >= 2 else ""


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
    return joined([task for task in tasks if not junk.is_chore(task)], ANSWER_LENGTH)


def joined(items: Sequence[str], length: int) -> str:
    """As many whole items as fit."""
    kept: list[str] = []
    for item in items:
        if len("; ".join([*kept, item])) > length:
            break
        kept.append(item.rstrip(".:;"))
    return "; ".join(kept)


def _with_list(introduction: str, following: Sequence[str], length: int) -> str:
    items = [block for block in takewhile(prose.is_item, following) if not block[0].isspace()]
    stated = [line for line in map(prose.plain, items) if not junk.is_status(line)]
    if listed := joined(stated, length - len(introduction)):
        return f"{introduction} {listed}."
    *before, last = prose.sentences(introduction)
    stands_alone = prose.word_count(last) >= 8 and not re.search(
        r"(?i)following|\bis:|\bare:", last
    )
    return " ".join([*before, f"{last[:-1]}."] if stands_alone else before)


def _leans_on_context(line: str) -> bool:
    pointing = r"(?i)(?:it|its|they|this|that|these|those|both|now it|so|but|and|also|or|yes|no)\b"
    return re.match(pointing, line) is not None and len(junk.subject_words(line)) < 8


_COURTESIES = frozenset(
    "approach prefer else sound want further adjust adjustments details detail explain instead"
    " specific aspects questions suggestions way direction options any these ready".split()
)
