"""Recall for a prompt: one older exchange that bears on what was just typed, or nothing."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from math import fsum
from typing import NamedTuple

from pipeline.base import dates
from pipeline.base.text import encodable
from pipeline.brief import pins, tokens
from pipeline.brief.history import short_id
from pipeline.learnings.stored import learnings_for
from pipeline.model.marking import mark
from pipeline.model.session import ExchangeRef
from pipeline.privacy.scope import Scope, visible_projects
from pipeline.search import excerpts, exchanges, ranking
from pipeline.search.excerpts import Excerpt
from pipeline.search.exchanges import Place
from pipeline.search.query import Term, terms_of
from pipeline.search.ranking import Ranking
from pipeline.search.selection import Selection, select
from pipeline.views.index import database, junk, prose
from pipeline.views.index.passages import without_extras

# An exchange must hold this share of the prompt, and as much as so many words that no other has.
LEAST_SHARE, LEAST_EVIDENCE = 0.45, 1.57
DATE_EVIDENCE = 0.6  # for being from a month or day that the prompt names
MOST_TERMS = 24  # no short quotation holds half of a longer prompt
CANDIDATES = 5
BACKGROUND = 50  # imagined passages, without which nothing in a new project would be rare


class Injection(NamedTuple):
    text: str  # already marked
    ids: tuple[str, ...]  # pass these in `given` for the rest of the session


def recall_for_prompt(
    prompt: str, scope: Scope, *, session_key: str, given: Collection[str]
) -> Injection | None:
    """Silence is the usual answer, and the one for an index that cannot be read at once."""
    if junk.is_chore(prompt) or junk.asks_for_a_verdict(prompt):
        return None
    words = (term for term in terms_of(encodable(prompt)) if not term.is_bonus)
    terms = [term for term in words if not junk.is_chore_word(term.text)]
    if not 2 <= len(terms) <= MOST_TERMS:
        return None
    try:
        with database.reading(wait=database.HOOK_WAIT) as connection:
            older = _older(scope, session_key)
            ranked = ranking.rank(connection, terms, older, dates.mentioned(prompt))
            found = _best(connection, ranked, scope.settings.prompt_recall_tokens)
            if not found or _is_known(connection, found[0], session_key, given):
                return None  # and not the runner-up, which would be a repeat in other words
    except (database.Unusable, sqlite3.OperationalError):
        return None
    place, text = found
    return None if _is_overruled(place, terms, scope) else Injection(text, (place.identity,))


def _is_overruled(place: Place, terms: list[Term], scope: Scope) -> bool:
    """Whether a learning on this subject was saved since: the chat has that, and it may differ."""
    since = [each for each in learnings_for(scope) if each.date >= dates.day_of(place.time)]
    texts = excerpts.in_unindexed([f"{each.topic} {each.decision}" for each in since], terms)
    return any(len(text.terms) > LEAST_SHARE * len(terms) for text in texts)


def _older(scope: Scope, session_key: str) -> Selection:
    unwanted = [session_key, *pins.read().sessions_without_topic()]
    condition = f"NOT is_sensitive AND NOT is_activity AND key NOT IN {database.slots(unwanted)}"
    return select(visible_projects(scope)).narrowed(condition, *unwanted)


def _best(connection: sqlite3.Connection, ranked: Ranking, budget: int) -> tuple[Place, str] | None:
    evidence = _evidence(ranked)

    def passes(number: int, held: Iterable[Term]) -> bool:
        total = sum(evidence[term] for term in held) + DATE_EVIDENCE * ranked.dated.get(number, 0)
        return total >= LEAST_EVIDENCE and total > LEAST_SHARE * sum(evidence.values())

    passing = {n: score for n, score in ranked.scores.items() if passes(n, ranked.terms_in(n))}
    candidates = exchanges.by_score(connection, ranked._replace(scores=passing))
    for number, place, _ in islice(candidates, CANDIDATES):
        columns = excerpts.read(connection, number, ())
        told = f"{columns['answer'].text}\n\n{columns['notes'].text}"
        asked = _prompt_of(connection, place)
        quote = _quotation(place, asked, told, evidence, budget)
        if quote and passes(number, quote.terms):
            return place, quote.text
    return None


def _evidence(ranked: Ranking) -> dict[Term, float]:
    """What each term says, where a word that only one passage holds counts 1."""
    among = ranked.searched + BACKGROUND
    rarest = ranking.rarity_of(1, among)
    return {
        term: term.weight * ranking.rarity_of(max(len(some), 1), among) / rarest
        for term, some in ranked.holders.items()
    }


def _prompt_of(connection: sqlite3.Connection, place: Place) -> str:
    """A long exchange is several passages, and only the first has its prompt."""
    (prompt,) = connection.execute(
        """SELECT prompt FROM passages CROSS JOIN words ON words.rowid = number
        WHERE key = ? AND position = ? ORDER BY number LIMIT 1""",
        (place.key, place.position),
    ).fetchone()
    return without_extras(prompt)


def _is_known(
    connection: sqlite3.Connection, place: Place, session_key: str, given: Collection[str]
) -> bool:
    """Whether the session was given this exchange, or has it as a fork's copy."""
    copied = "SELECT 1 FROM passages WHERE key = ? AND identity = ?"
    return (
        place.identity in given
        or ExchangeRef(place.key, place.position).address in given
        or connection.execute(copied, (session_key, place.identity)).fetchone() is not None
    )


ASKED_SHARE = 0.35  # of the budget
LONGEST_SENTENCE = 400


class Quotation(NamedTuple):
    text: str  # marked, and within the budget
    terms: set[Term]  # that it holds


def _quotation(
    place: Place, asked: str, told: str, evidence: Mapping[Term, float], budget: int
) -> Quotation | None:
    """Nothing for a verdict, or for an answer that only reports on a chore or on tests."""
    if junk.asks_for_a_verdict(asked):
        return None
    origin = prose.one_line(f"{dates.day_of(place.time)} {place.branch} [{short_id(place.id)}]")
    budget -= tokens.estimate(mark(f"{origin}\nAsked:\nAnswer:"))
    questions = [] if junk.is_chore(asked) else list(_sentences(asked))
    statements = [each for each in _sentences(told) if _is_worth_quoting(each)]
    matched = excerpts.in_unindexed(questions + statements, list(evidence))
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
    return max(runs, key=lambda run: fsum(map(evidence.__getitem__, run.terms)), default=nothing)
