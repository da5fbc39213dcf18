"""Learnings among the hits. They were saved on purpose, so a good match goes before any chat."""

from collections.abc import Collection, Mapping
from math import fsum
from typing import NamedTuple

from pipeline.learnings.stored import learnings_for
from pipeline.model.learning import KnownLearning
from pipeline.privacy.scope import Scope, known_scopes
from pipeline.search import excerpts
from pipeline.search.hits import Filters, Hit
from pipeline.search.query import Term, weighty
from pipeline.search.ranking import Ranking

LEADING_SHARE = 0.5  # of the query, that a learning must hold to go first
LEAST_SHARE = 0.25
MOST_LEADING = 3  # so that a long log cannot crowd out the chats


class Visible(NamedTuple):
    learning: KnownLearning
    project: str


def visible(scope: Scope, projects: Collection[str]) -> list[Visible]:
    others = sorted(set(projects) - {scope.project.id})
    scopes = known_scopes() if others else {}
    found: dict[str, Visible] = {}
    for each in (scope, *(scopes[project] for project in others)):
        for learning in learnings_for(each):
            found.setdefault(learning.id, Visible(learning, each.project.id))
    return list(found.values())


def joined_to(
    hits: list[Hit], learnings: list[Visible], ranking: Ranking, filters: Filters
) -> list[Hit]:
    """These hits and the learnings that match, best first."""
    rarity = {term: ranking.rarity[term] for term in weighty(ranking.rarity)}
    learnings = [each for each in learnings if filters.allow_unplaced(each.learning.date)]
    if not (learnings and rarity):
        return hits
    found = _matching(learnings, rarity)
    best = hits[0].score if hits else 1.0
    scored = [
        hit._replace(score=best * (hit.score + (place < MOST_LEADING and _may_lead(hit))))
        if not hit.replaced_by
        else hit._replace(score=best * hit.score * LEAST_SHARE)
        for place, hit in enumerate(found)
    ]
    return sorted(hits + scored, key=lambda hit: -hit.score)


def _may_lead(hit: Hit) -> bool:
    return hit.score >= LEADING_SHARE


def _matching(learnings: list[Visible], rarity: Mapping[Term, float]) -> list[Hit]:
    """Scored by the share of the query that each holds: current ones first, then the latest."""
    texts = excerpts.in_unindexed([each.learning.wording() for each in learnings], list(rarity))
    shares = {
        each.learning.id: fsum(rarity[term] for term in text.terms) / fsum(rarity.values())
        for each, text in zip(learnings, texts, strict=True)
    }
    successors = {each.learning.id: each.learning.replaced_by for each in learnings}
    for learning_id, share in list(shares.items()):
        # Whoever asks about the old rule needs the new one, even if it has other words.
        seen = {learning_id}
        while (learning_id := successors[learning_id]) in shares.keys() - seen:
            seen.add(learning_id)
            shares[learning_id] = max(shares[learning_id], share)
    hits = [
        _hit(each, excerpts.window(text, excerpts.LENGTH, rarity), shares[each.learning.id])
        for each, text in zip(learnings, texts, strict=True)
        if shares[each.learning.id] >= LEAST_SHARE
    ]
    return sorted(hits, key=lambda hit: (not hit.replaced_by, hit.score, hit.time), reverse=True)


def _hit(found: Visible, shown: excerpts.Excerpt, share: float) -> Hit:
    learning = found.learning
    return Hit(
        f"{shown.text} [replaced]" if learning.replaced_by else shown.text,
        shown.spans,
        share,
        "learning",
        id=learning.id,
        project=found.project,
        time=learning.date,
        title=learning.topic,
        replaced_by=learning.replaced_by,
    )
