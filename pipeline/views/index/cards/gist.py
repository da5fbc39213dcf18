"""The gist of a prompt, an answer or a note, in its own words. Empty where it has none."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, takewhile, tee

from pipeline.views.index import junk, prose

READ = 3000  # characters: what a text is about is said near its start
PARAGRAPH, PARAGRAPHS = 600, 8  # how much of an answer is looked through
TITLE_LENGTH, REQUEST_LENGTH, ANSWER_LENGTH = 160, 220, 280

_LEAD_IN = (
    r"(?i)^(?:/[\w:-]+ +|(?:q|question|[a-d]|\d)[:)] +|(?:please|so) +"
    r"|(?:ok(?:ay)?|so|hey|hi|now|next|also|and|yes|yeah|great|thanks|please|done|fixed|perfect"
    r"|sure|got it|good catch|you(?:'re| are) right)(?: ?[,.:!—–]+| -) +)+"
)
_REPORT = (
    r"(?i)^(?:solution: |now |(?:i|we)(?:'ve| have)? (?:\w+ly )?)?"
    r"(?:\w+ed|made|put|set|split|built|wrote|chose)\b"
    r"|\b(?:ha(?:s|ve) been|is now|are now|now \w+s)\b"
)
_ASIDE = (
    r"(?i)(?:the )?problem(?::| was)|the key|before:|looking|notice|try |based on|recommendation"
)


def of_request(prompt: str) -> str:
    """Its first sentences that have a subject, up to any code."""
    line = ""
    for block in takewhile(lambda block: block != prose.CODE, prose.blocks(prompt[:READ])):
        stop = ";" if prose.is_item(block) else "."
        line += f"{stop if line[-1:].isalnum() else ''} {prose.plain(block[:PARAGRAPH])}"
        # What a colon introduces is mostly pasted, so it is taken only where the words need it.
        if len(line) > REQUEST_LENGTH or (line.endswith(":") and junk.subject_size(line) > 4):
            break
    line = re.sub(_LEAD_IN, "", line.strip()).rstrip(":")
    return prose.shortened(line, prose.room_for(line, REQUEST_LENGTH))


def of_answer(answer: str) -> str:
    """Its first paragraph that states something, with the list that it introduces."""
    blocks = prose.blocks(answer[:READ])
    for _ in range(PARAGRAPHS):
        block = next(blocks, prose.CODE)
        if block == prose.CODE or prose.is_heading(block) or prose.is_item(block):
            continue
        start = prose.opening(re.sub(_LEAD_IN, "", prose.plain(block)), PARAGRAPH)
        line = " ".join(filter(_is_statement, prose.sentences(start)))
        whole = prose.opening(line, prose.room_for(line, ANSWER_LENGTH))
        if whole.endswith((":", "：")):
            blocks, following = tee(blocks)
            whole = _with_list(whole, following)
        if _stands_alone(whole):
            return whole
    return ""


def of_plan(plan: str) -> str:
    """Its heading, or else its first line."""
    blocks = [block for block in islice(prose.blocks(plan[:READ]), 3) if block != prose.CODE]
    for block in sorted(blocks, key=lambda block: not block.startswith("#")):
        line = re.sub(r"(?i)^(?:implementation )?plan\b\W*", "", prose.plain(block))
        if prose.word_count(line) >= 2:
            return prose.shortened(line, REQUEST_LENGTH)
    return ""


def purpose_of(plan: str) -> str:
    """The first sentence of a plan's opening paragraph, ready to follow its heading."""
    for block in islice(prose.blocks(plan[:READ]), 4):
        if not (block == prose.CODE or prose.is_heading(block) or prose.is_item(block)):
            first = prose.sentences(prose.plain(block))[0]
            is_whole = first.endswith((".", "。")) and len(first) <= REQUEST_LENGTH
            return f". {first}" if is_whole else ""
    return ""


def of_choice(choice: str) -> str:
    question, _, answer = (prose.plain(part) for part in choice[:READ].partition("\n"))
    is_next_step = re.search(r"(?i)do next|(?:like|want) to proceed", question)
    is_approval = junk.asks_leave(question) or junk.gives_leave(answer)
    if not answer or is_next_step or is_approval:
        return ""
    answer = prose.shortened(re.sub(r"(?i) ?\(recommended\)", "", answer), TITLE_LENGTH)
    asked = question if len(question) <= REQUEST_LENGTH else prose.sentences(question)[-1]
    return f"{prose.shortened(asked, REQUEST_LENGTH)} Chosen: {answer}"


def of_first_line(text: str) -> str:
    return prose.shortened(prose.plain(text[:READ].strip().partition("\n")[0]), TITLE_LENGTH)


def reports_a_change(statement: str) -> bool:
    return re.search(_REPORT, statement) is not None


def joined(items: Sequence[str], length: int) -> str:
    """As many whole items as fit."""
    kept: list[str] = []
    for item in items:
        if len("; ".join([*kept, item])) > length:
            break
        kept.append(item.rstrip(".:;"))
    return "; ".join(kept)


def _is_statement(sentence: str) -> bool:
    if prose.word_count(sentence) < 3 or sentence.endswith(("?", "？")):
        return False
    return not (junk.is_small_talk(sentence) or junk.is_status(sentence))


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
    points_back = re.match(_ASIDE, line) or junk.leans_on_context(" ".join(line.split()[:2]))
    return not points_back and junk.subject_size(line) >= 2
