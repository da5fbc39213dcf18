"""Whether anything answers a query, or only stray words match and something is always nearest.

The constants were chosen so that 2% of the right answers are lost: see `benchmarks/questions.py`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from pipeline.search.query import Term, weighty
from pipeline.search.ranking import Ranking, rarity_of

MOST_OF_IT = 0.75  # of a query's words, or of the passages
LEAST_SHARE = 0.3  # by keywords alone, a passage needs this share,
LEAST_WORDS = 1.5  # or as much as so many words that no other passage has
LEAST_SIMILARITY = 0.25  # by meaning alone, in a small history
LEAST_EVIDENCE = 0.86  # by both, in a large one
SCORE_EVIDENCE, WORD_EVIDENCE = 0.25, 1 / 6  # beside a similarity
LARGE = 300  # passages, among which any query has words and neighbours by chance
LONE_LEAD, RIVALS = 0.3, 20  # a similarity so far above that of so many sessions is no chance

Near = Mapping[tuple[int, str], float]  # similarities, by a passage's number and session


def by_keywords(ranking: Ranking, corrected: Collection[str]) -> bool:
    telling = _telling(ranking, corrected)
    share, words = _most_held(ranking, telling)
    is_held = share > LEAST_SHARE * _size(ranking) or words >= LEAST_WORDS
    return is_held or _names_the_subject(ranking, telling)


def by_both(ranking: Ranking, corrected: Collection[str], near: Near) -> bool:
    """`ranking` is that of the keywords alone."""
    telling = _telling(ranking, corrected)
    closeness: dict[str, float] = defaultdict(float)
    for (_, key), similarity in near.items():
        closeness[key] = max(closeness[key], similarity)
    nearest = sorted(closeness.values(), reverse=True) or [0.0]
    lead = nearest[0] - nearest[:RIVALS][-1]
    if _most_held(ranking, telling)[0] >= MOST_OF_IT or lead >= LONE_LEAD:
        return True
    if _names_the_subject(ranking, telling):
        return True
    evidence = nearest[0]
    if telling:
        terms = [term for term in ranking.rarity if not term.is_bonus]
        whole = sum(ranking.rarity[term] for term in terms)
        for number, score in ranking.scores.items():
            similarity = closeness.get(ranking.sessions[number], nearest[-1])
            evidence = max(evidence, similarity + SCORE_EVIDENCE * min(score / whole, 2))
        evidence += WORD_EVIDENCE * _most_held(ranking, terms)[1]
    return evidence >= LEAST_SIMILARITY + (LEAST_EVIDENCE - LEAST_SIMILARITY) * _size(ranking)


def _telling(ranking: Ranking, corrected: Collection[str]) -> list[Term]:
    """The terms that say what is asked for. None, if a guess at a spelling is all that matches."""
    terms = weighty(ranking.rarity)
    found = [term for term in terms if _holders(ranking, term)]
    is_a_guess = len(found) < len(terms) and all(term.text in corrected for term in found)
    return [] if is_a_guess else terms


def _names_the_subject(ranking: Ranking, telling: Iterable[Term]) -> bool:
    """A word that is nearly everywhere ranks nothing, but shows that this is the place to ask."""
    return any(len(ranking.holders[term]) > MOST_OF_IT * ranking.searched for term in telling)


def _most_held(ranking: Ranking, terms: Iterable[Term]) -> tuple[float, float]:
    """The most of these that one passage holds: as a share, and in words that no other has."""
    held: dict[int, float] = defaultdict(float)
    whole = 0.0
    for term in terms:
        whole += ranking.rarity[term]
        for number in _holders(ranking, term):
            held[number] += ranking.rarity[term]
    most = max(held.values(), default=0.0)
    return most and most / whole, most and most / rarity_of(1, ranking.searched)


def _holders(ranking: Ranking, term: Term) -> set[int]:
    """Those of a word that starts with it, too."""
    return set().union(*(some for each, some in ranking.holders.items() if each.text == term.text))


def _size(ranking: Ranking) -> float:
    return min(ranking.searched / LARGE, 1)
