"""Recall for a prompt: one older exchange that bears on what was just typed, or nothing."""

import sqlite3
from collections.abc import Collection, Iterable
from itertools import islice
from typing import NamedTuple

from pipeline.learnings.prepared import learnings_for
from pipeline.recall import (
    database,
    dates,
    excerpts,
    exchanges,
    junk,
    loose,
    pins,
    quotation,
    ranking,
)
from pipeline.recall.exchanges import Place
from pipeline.recall.passages import without_extras
from pipeline.recall.query import Term, terms_of
from pipeline.recall.ranking import Ranking
from pipeline.recall.selection import Selection, select, storable
from pipeline.scope import Scope, visible_projects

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
    words = (term for term in terms_of(storable(prompt)) if not term.is_bonus)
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
    texts = loose.matched([f"{each.topic} {each.decision}" for each in since], terms)
    return any(len(text.terms) > LEAST_SHARE * len(terms) for text in texts)


def _older(scope: Scope, session_key: str) -> Selection:
    hidden = [handle for handle, state in pins.read().states.items() if state == "hidden"]
    unwanted = [session_key, *(handle.removesuffix(":topic") for handle in hidden)]
    condition = f"NOT is_sensitive AND key NOT IN {database.slots(unwanted)}"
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
        quote = quotation.of(place, asked, told, evidence, budget)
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
        or f"{place.key}#{place.position}" in given
        or connection.execute(copied, (session_key, place.identity)).fetchone() is not None
    )
