"""Whether a learning that was saved since says otherwise than a hit."""

from collections.abc import Iterator, Mapping, Sequence

from pipeline.base import dates
from pipeline.learnings.compare import compare
from pipeline.learnings.compare.contrast import LIGHT, Terms, jaccard
from pipeline.learnings.compare.wording import is_number, wording_of
from pipeline.model.learning import KnownLearning, Learning
from pipeline.search.hits import Hit
from pipeline.views.index import prose

LEAST_SHARE = 0.5  # of a learning's terms, that a sentence on its subject holds
LEAST_TERMS = 2
LEAST_LIKENESS = 0.35  # Jaccard, between a sentence and a learning that replaced none


def marked(hit: Hit, learnings: Sequence[KnownLearning], threshold: float) -> Hit:
    """`learnings` are those of the hit's project, oldest first."""
    day = dates.day_of(hit.time)
    current = [each for each in learnings if each.date >= day and not each.replaced_by]
    past = [each for each in learnings if each.replaced_by]
    said = {each: _terms(each) for each in _statements(hit.text)} if current else {}
    for new in reversed(current):
        is_repeated = any(_repeats(said, old, new) for old in _replaced_by(new, past, day))
        if is_repeated or _differs(said, new, threshold):
            return hit._replace(overruled_by=new.id, decision=new.decision)
    return hit


def _statements(excerpt: str) -> Iterator[str]:
    for line in excerpt.split("\n"):
        sentences = prose.sentences(prose.plain(line)) if not line.startswith("$ ") else []
        yield from (each for each in sentences if not each.endswith("?"))


def _replaced_by(
    new: KnownLearning, past: Sequence[KnownLearning], day: str
) -> Iterator[KnownLearning]:
    """Those that still held on that day, and whose place this one has since taken."""
    successors, seen = [new], {new.id}
    while successors:
        successor = successors.pop()
        for old in past if successor.date >= day else ():
            if old.replaced_by == successor.id and old.id not in seen:
                seen.add(old.id)
                successors.append(old)
                yield old


def _repeats(said: Mapping[str, Terms], old: KnownLearning, new: KnownLearning) -> bool:
    """Whether a sentence has what set the old rule apart, and none what sets the new one apart."""
    before, now = _terms(old.decision), _terms(new.decision)
    if now - before and any(now - before <= held for held in said.values()):
        return False
    return any(_is_about(held, before) and (before - now) & held for held in said.values())


def _differs(said: Mapping[str, Terms], new: KnownLearning, threshold: float) -> bool:
    """Whether a sentence would count as changed by it, had that been saved as a learning."""
    terms, denied = _terms(new.decision), wording_of(new.decision).denied - LIGHT
    near = {each: held for each, held in said.items() if _is_about(held, terms)}
    if any(terms <= near[each] and denied == wording_of(each).denied & terms for each in near):
        return False  # it says so itself
    alike = (each for each, held in near.items() if _is_a_rival(each, held, new.decision))
    verdicts = (compare(Learning("", new.topic, each), new.learning, threshold) for each in alike)
    return any(verdict.outcome == "changed" for verdict in verdicts)


def _is_a_rival(sentence: str, held: Terms, decision: str) -> bool:
    """Whether it makes another choice, and does not just say more on the subject."""
    terms, wording = _terms(decision), wording_of(decision)
    if jaccard(held, terms) < LEAST_LIKENESS:
        return False
    own, names = held - terms, wording_of(sentence).names
    is_ruled_out = not held.isdisjoint(wording.denied)
    has_a_choice = terms - held and any(term in names or is_number(term) for term in own)
    return is_ruled_out or bool(has_a_choice) or len(own) <= len(terms - held)


def _is_about(held: Terms, terms: Terms) -> bool:
    return len(held & terms) >= max(LEAST_SHARE * len(terms), min(LEAST_TERMS, len(terms)), 1)


def _terms(text: str) -> Terms:
    return wording_of(text).terms - LIGHT
