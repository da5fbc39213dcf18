"""Is a learning new, a duplicate, or a change to a saved one?

Shared words alone cannot tell: a reversed rule shares more of them than a reworded one. So a
duplicate must also have no difference that could matter. When in doubt, both rows are kept.
"""

from typing import Literal, NamedTuple

from pipeline.learnings.compare import coexistence, order, overruling, vocabulary
from pipeline.learnings.compare.contrast import Contrast, contrast
from pipeline.learnings.compare.wording import is_number, normal_set
from pipeline.model.learning import Learning

_QUALIFIERS = normal_set(vocabulary.QUALIFIERS)
_LIGHT_NOUNS = normal_set(vocabulary.LIGHT_NOUNS)
_NARROWING = frozenset().union(*coexistence.SCOPES)


class Verdict(NamedTuple):
    outcome: Literal["new", "duplicate", "changed"]
    similarity: float  # Jaccard, over normalised words
    reason: str = ""
    is_sure: bool = False  # a change that can only mean that the old row no longer holds


def compare(old: Learning, new: Learning, threshold: float) -> Verdict:
    if (old.topic, old.decision) == (new.topic, new.decision):
        return Verdict("duplicate", 1)
    pair = contrast(old, new)
    similarity = pair.similarity()
    if not pair.is_related():
        return Verdict("new", similarity)
    reversal = _reversal(pair)
    if not reversal and _says_the_same(pair):
        is_duplicate = similarity >= threshold and _is_covered(pair)
        return Verdict("duplicate" if is_duplicate else "new", similarity)
    if not reversal and coexistence.are_about_different_cases(pair):
        return Verdict("new", similarity)
    is_sure = overruling.is_sure(pair)
    if not is_sure and coexistence.are_about_different_things(pair):
        return Verdict("new", similarity)
    return Verdict("changed", similarity, reversal or _difference(pair), is_sure)


def _reversal(pair: Contrast) -> str:
    old, new = pair.old.wording, pair.new.wording
    if old.denied & pair.shared != new.denied & pair.shared:
        return "one rules out what the other asks for"
    if not pair.differing and order.is_rearranged(old, new):
        return "the same things in another order"
    return ""


def _says_the_same(pair: Contrast) -> bool:
    """One side may spell out what the other has in its topic or reason, and that is all."""
    old, new = pair
    if not _are_worded_freely(pair) and (
        old.wording.terms - pair.shared - new.context
        and new.wording.terms - pair.shared - old.context
    ):
        return False
    if (old.only and new.only) or bool(old.wording.denied) != bool(new.wording.denied):
        return False
    if any(term in _QUALIFIERS or is_number(term) for term in pair.differing):
        return False
    if any(side.only & side.wording.listed for side in pair):
        return False
    if not (old.only <= new.context and new.only <= old.context):
        return False
    wordings = old.wording, new.wording
    return not (order.is_rearranged(*wordings) or order.swaps_one_small_word(*wordings))


def _are_worded_freely(pair: Contrast) -> bool:
    """A light word is the point if it is all that differs, or a noun in the place of another."""
    swaps_nouns = all(side.wording.terms & _LIGHT_NOUNS - pair.shared for side in pair)
    return not swaps_nouns and len(order.edits(pair.old.wording, pair.new.wording)) > 1


def _is_covered(pair: Contrast) -> bool:
    """A rule under the topic Backend does not cover the same words under Frontend."""
    old, new = pair
    is_narrower = old.own_topic & _NARROWING
    reasons = old.wording.reason, new.wording.reason
    has_another_reason = all(reasons) and not reasons[0] & reasons[1]
    return not (_are_for_two_things(pair) or is_narrower or has_another_reason)


def _are_for_two_things(pair: Contrast) -> bool:
    """Whether only the topics say what each is about. A decision may name its subject itself."""
    old, new = pair
    is_reworded = old.wording.texts != new.wording.texts
    names_its_subject = len(pair.shared) > 2 and (old.topic | new.topic) & pair.shared
    return bool(old.own_topic and new.own_topic) and not (is_reworded and names_its_subject)


def _difference(pair: Contrast) -> str:
    if all(any(map(is_number, side.only)) for side in pair):
        return "another number or version"
    return "another choice on the same subject"
