"""An older exchange, cut down to the whole sentences that bear on a prompt."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pipeline.marking import mark
from pipeline.recall import dates, junk, loose, prose, tokens
from pipeline.recall.excerpts import Excerpt
from pipeline.recall.exchanges import Place
from pipeline.recall.history import short_id
from pipeline.recall.query import Term

ASKED_SHARE = 0.35  # of the budget
LONGEST_SENTENCE = 400


class Quotation(NamedTuple):
    text: str  # marked, and within the budget
    terms: set[Term]  # that it holds


def of(
    place: Place, asked: str, told: str, evidence: Mapping[Term, float], budget: int
) -> Quotation | None:
    """Nothing for a verdict, or for an answer that only reports on a chore or on tests."""
    if junk.asks_for_a_verdict(asked):
        return None
    origin = prose.one_line(f"{dates.day_of(place.time)} {place.branch} [{short_id(place.id)}]")
    budget -= tokens.estimate(mark(f"{origin}\nAsked:\nAnswer:"))
    questions = [] if junk.is_chore(asked) else list(_sentences(asked))
    statements = [each for each in _sentences(told) if _is_worth_quoting(each)]
    matched = loose.matched(questions + statements, list(evidence))
    question = _best_run(matched[: len(questions)], evidence, int(budget * ASKED_SHARE))
    answer = _best_run(matched[len(questions) :], evidence, budget - tokens.estimate(question.text))
    if not answer.text:
        return None
    lines = [origin, f"Asked: {question.text}" if question.text else "", f"Answer: {answer.text}"]
    return Quotation(mark("\n".join(filter(None, lines))), question.terms | answer.terms)


def _sentences(text: str) -> Iterator[str]:
    for block in prose.blocks(text):
        if block != prose.CODE and not block.startswith("#") and (line := prose.plain(block)):
            line += ";" if prose.is_item(block) and line[-1].isalnum() else ""
            yield from (prose.shortened(each, LONGEST_SENTENCE) for each in prose.sentences(line))


def _is_worth_quoting(sentence: str) -> bool:
    return not (junk.is_chore(sentence) or junk.is_status(sentence) or junk.is_small_talk(sentence))


def _best_run(sentences: list[Excerpt], evidence: Mapping[Term, float], budget: int) -> Quotation:
    """The sentences in a row that fit and hold the most; of equals, the first."""
    costs = [tokens.estimate(sentence.text) for sentence in sentences]
    runs = []
    for start in range(len(sentences)):
        end = start
        while end < len(sentences) and sum(costs[start : end + 1]) <= budget:
            end += 1
        run = sentences[start:end]
        terms = {term for sentence in run for term in sentence.terms}
        runs += [Quotation(" ".join(sentence.text for sentence in run), terms)] if run else []
    nothing = Quotation("", set())
    return max(runs, key=lambda run: sum(map(evidence.__getitem__, run.terms)), default=nothing)
