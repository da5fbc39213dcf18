"""Whether two learnings on one subject speak of different things, so that both can hold."""

from pipeline.learnings.compare import order, vocabulary
from pipeline.learnings.compare.contrast import LIGHT, Contrast, Side
from pipeline.learnings.compare.wording import is_number, normal_set

SCOPES = [normal_set(group.replace("/", " ")) for group in vocabulary.SCOPES.split()]

_CHANGE = normal_set(vocabulary.CHANGE) | {"instead-of"}
_VERBS = normal_set(vocabulary.VERBS) | LIGHT


def are_about_different_cases(pair: Contrast) -> bool:
    """As "in production" and "in tests" are, or "for Go" and "for Python"."""
    old, new = (side.only | side.own_topic for side in pair)
    if len(old | new) > 2 and any(old & scopes and new & scopes for scopes in SCOPES):
        return True
    old, new = (side.wording.case - LIGHT for side in pair)
    return bool(old and new) and not old & new and not any(map(is_number, old))


def are_about_different_things(pair: Contrast) -> bool:
    if _CHANGE.intersection(pair.new.wording.texts) - {*pair.old.wording.texts}:
        return False
    return _are_two_bans(pair) or _differ_in_thing_and_value(pair) or _share_only_a_heading(pair)


def _are_two_bans(pair: Contrast) -> bool:
    """As "Never use eval" and "Never use exec" are."""
    has_a_number = any(map(is_number, pair.differing))
    return not has_a_number and all(side.only and side.only <= side.wording.denied for side in pair)


def _differ_in_thing_and_value(pair: Contrast) -> bool:
    """One sentence, filled in twice: audit events are kept for a year, and clicks for a week."""
    old, new = pair
    swaps = [
        (gone, come)
        for gone, come in order.edits(old.wording, new.wording)
        if old.only.intersection(gone) and new.only.intersection(come)
    ]
    things = [
        (gone, come)
        for gone, come in swaps
        if not (_is_wording(old, gone) or _is_wording(new, come))
    ]
    is_all = pair.differing <= {text for swap in swaps for side in swap for text in side}
    amounts = [swap for swap in things if all(any(map(is_number, side)) for side in swap)]
    return len(things) > 1 and is_all and len(amounts) < len(things)


def _is_wording(side: Side, texts: tuple[str, ...]) -> bool:
    """A verb or the topic, put in other words, names no other thing."""
    return side.only.intersection(texts) <= _VERBS | side.topic


def _share_only_a_heading(pair: Contrast) -> bool:
    """Two whole statements under a topic as wide as "Testing", with no word in common."""
    topics = pair.old.topic | pair.new.topic
    if len(topics) > 1 or pair.shared - topics - LIGHT:
        return False
    own = [side.only - topics for side in pair]
    are_rivals = all(side.wording.names & terms for side, terms in zip(pair, own, strict=True))
    are_amounts = all(any(map(is_number, terms)) for terms in own)
    return not (are_rivals or are_amounts) and min(map(len, own)) > 1 and sum(map(len, own)) > 5
