"""Is a learning new, a duplicate, or a change to a saved one?

Shared words alone cannot tell: a reversed rule shares more of them than a reworded one. So a
duplicate must also have no difference that could matter. When in doubt, both rows are kept.
"""

from typing import Literal, NamedTuple

from pipeline.learnings import order, vocabulary
from pipeline.learnings.learning import Learning
from pipeline.learnings.wording import Wording, is_number, normal, normal_set, wording_of

Terms = frozenset[str]

_LIGHT = normal_set(vocabulary.LIGHT)
_HEADINGS = normal_set(vocabulary.HEADINGS) | _LIGHT
_QUALIFIERS = normal_set(vocabulary.QUALIFIERS)
_ADDITIVE = normal_set(vocabulary.ADDITIVE)
_OPPOSITES = [normal_set(pair.replace("/", " ")) for pair in vocabulary.OPPOSITES.split()]
_SCOPES = [normal_set(group.replace("/", " ")) for group in vocabulary.SCOPES.split()]
_CONDITIONS = normal_set("for when whenever if")
_ONE_OF_A_KIND = normal_set("default primary")


class Verdict(NamedTuple):
    outcome: Literal["new", "duplicate", "changed"]
    similarity: float  # Jaccard, over normalised words
    reason: str = ""
    is_sure: bool = False  # a change that can only mean that the old row no longer holds


class _Pair(NamedTuple):
    old: Wording
    new: Wording
    old_topic: Terms
    new_topic: Terms
    gone: Terms  # what only the old decision says
    come: Terms  # what only the new one says


def compare(old: Learning, new: Learning, threshold: float) -> Verdict:
    pair = _pair(old, new)
    similarity = _similarity(pair)
    if _topics_diverge(pair) and (pair.gone or pair.come) and similarity < 0.5:
        return Verdict("new", similarity)
    if reversal := _reversal(pair):
        is_sure = not (pair.gone or pair.come) and _is_the_same_subject(pair)
        if _is_related(pair):
            return Verdict("changed", similarity, reversal, is_sure and _is_plain(pair))
        return Verdict("new", similarity)
    if _says_the_same(pair):
        is_duplicate = similarity >= threshold and _is_covered(pair)
        return Verdict("duplicate" if is_duplicate else "new", similarity)
    if not _is_related(pair) or _holds_elsewhere(pair):
        return Verdict("new", similarity)
    return Verdict("changed", similarity, _difference(pair), _is_overruled(pair))


def _pair(old: Learning, new: Learning) -> _Pair:
    a, b = wording_of(old.decision), wording_of(new.decision)
    topics = (wording_of(learning.topic.lower()).terms for learning in (old, new))
    return _Pair(
        a, b, *topics, gone=_weighty(a, a.terms - b.terms), come=_weighty(b, b.terms - a.terms)
    )


def _weighty(wording: Wording, terms: Terms) -> Terms:
    return terms - (_LIGHT - {word.text for word in wording.words if word.is_name})


def _jaccard(a: Terms, b: Terms) -> float:
    return len(a & b) / len(a | b) if a or b else 0


def _similarity(pair: _Pair) -> float:
    if pair.old.words == pair.new.words and pair.old.reason == pair.new.reason:
        return 1
    old, new = pair.old.terms | pair.old.reason, pair.new.terms | pair.new.reason
    return max(_jaccard(old, new), _jaccard(old | pair.old_topic, new | pair.new_topic))


def _own_topics(pair: _Pair) -> tuple[Terms, Terms]:
    """The words of each topic that the other learning has nowhere."""
    return (
        pair.old_topic - _HEADINGS - pair.new_topic - pair.new.terms - pair.new.reason,
        pair.new_topic - _HEADINGS - pair.old_topic - pair.old.terms - pair.old.reason,
    )


def _topics_diverge(pair: _Pair) -> bool:
    return all(_own_topics(pair))


def _is_the_same_subject(pair: _Pair) -> bool:
    return not any(own - pair.gone - pair.come for own in _own_topics(pair))


def _is_related(pair: _Pair) -> bool:
    old_topic, new_topic = (t - _HEADINGS or t for t in (pair.old_topic, pair.new_topic))
    if _jaccard(old_topic, new_topic) >= 0.5 and not _topics_diverge(pair):
        return True
    shared = _jaccard(pair.old.terms - _LIGHT, pair.new.terms - _LIGHT)
    return shared >= (0.6 if _topics_diverge(pair) else 0.3)


def _reversal(pair: _Pair) -> str:
    shared = pair.old.terms & pair.new.terms
    if pair.old.denied & shared != pair.new.denied & shared:
        return "one of the two rules out what the other asks for"
    if shared and not (pair.gone or pair.come) and order.is_rearranged(pair.old, pair.new):
        return "the same things in another order"
    return ""


def _is_plain(pair: _Pair) -> bool:
    """Whether a reversal is all that there is: "A over B" turned round, or one "not"."""
    if pair.old.denied != pair.new.denied:
        return not order.is_rearranged(pair.old, pair.new) or bool(
            pair.old.denied and pair.new.denied
        )
    directed = {"over", normal("before"), "after"}
    return bool(directed & pair.old.terms) and sorted(pair.old.texts) == sorted(pair.new.texts)


def _says_the_same(pair: _Pair) -> bool:
    """One side may spell out what the other has in its topic, and that is all."""
    if (pair.gone and pair.come) or (
        order.swapped_fillers(pair.old, pair.new) and not pair.gone | pair.come
    ):
        return False
    if any(term in _QUALIFIERS or is_number(term) for term in pair.gone | pair.come):
        return False
    if bool(pair.old.denied) != bool(pair.new.denied) or order.is_rearranged(pair.old, pair.new):
        return False
    return (
        pair.gone <= pair.new_topic | pair.new.reason
        and pair.come <= pair.old_topic | pair.old.reason
    )


def _is_covered(pair: _Pair) -> bool:
    """ "Use TypeScript" under "Backend" does not cover the same words under "Frontend"."""
    old_own, new_own = _own_topics(pair)
    is_narrower = any(own & scopes for own in (old_own, new_own) for scopes in _SCOPES)
    has_another_reason = (
        pair.old.reason and pair.new.reason and not pair.old.reason & pair.new.reason
    )
    return not ((old_own and new_own) or is_narrower or has_another_reason)


def _holds_elsewhere(pair: _Pair) -> bool:
    """Whether the two are about different cases, so that both can hold."""
    gone, come = (own | rest for own, rest in zip(_own_topics(pair), pair[4:], strict=True))
    values = [pair.gone | pair.come]
    if any(gone & scopes and come & scopes for scopes in _SCOPES) and len(values[0]) > 2:
        return True
    shared = pair.old.terms & pair.new.terms
    cases = [_case(pair.old) - _LIGHT, _case(pair.new) - _LIGHT]
    return all(cases) and not cases[0] & cases[1] and not any(map(is_number, cases[0] - shared))


def _case(wording: Wording) -> Terms:
    """The terms after "for", "when" or "if"."""
    texts = wording.texts
    start = next((place for place, text in enumerate(texts) if text in _CONDITIONS), len(texts))
    return wording.terms.intersection(texts[start:])


def _difference(pair: _Pair) -> str:
    if any(map(is_number, pair.gone)) and any(map(is_number, pair.come)):
        return "another number or version"
    return "another choice on the same subject"


def _is_overruled(pair: _Pair) -> bool:
    if not _is_the_same_subject(pair) or bool(pair.old.denied) or not pair.gone | pair.come:
        return False
    if any(pair.gone | pair.come == opposites for opposites in _OPPOSITES):
        return True
    if len(pair.gone) != 1 or len(pair.come) != 1 or _is_one_of_many(pair.old, pair.gone):
        return False
    if all(map(is_number, pair.gone | pair.come)):
        return True
    return _names_the_only_one(pair.old, pair.gone)


def _is_one_of_many(wording: Wording, value: Terms) -> bool:
    """As in "open port 80", "retry on 429" or "shard 2 is read-only"."""
    texts = wording.texts
    place = next(place for place, text in enumerate(texts) if text in value)
    is_the_subject = place < 2 and len(texts) > 3 and texts[0] != normal("use") and place == 1
    is_a_case = texts[place - 1 : place] == ["on"] or (
        value <= _case(wording) and place < len(texts) - 2
    )
    return (
        bool(_ADDITIVE & wording.terms)
        or is_a_case
        or (is_the_subject and wording.words[0].is_term)
    )


def _names_the_only_one(wording: Wording, value: Terms) -> bool:
    """As in "the default branch is X" or "use X as the primary database"."""
    texts = wording.texts
    place = next(place for place, text in enumerate(texts) if text in value)
    fills_the_slot = texts[place - 1 : place] == ["is"] or texts[place + 1 : place + 2] == ["as"]
    return fills_the_slot and bool(_ONE_OF_A_KIND & wording.terms)
