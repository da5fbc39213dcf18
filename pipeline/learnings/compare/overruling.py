"""Whether a change leaves no doubt that the old learning has stopped holding.

"Port 8080" then "port 9090" leaves none. "Open port 80" then "Open port 443" does.
"""

from pipeline.learnings.compare import order, vocabulary
from pipeline.learnings.compare.coexistence import OPPOSITES
from pipeline.learnings.compare.contrast import Contrast, Side
from pipeline.learnings.compare.wording import is_number, normal_set

_ADDITIVE = normal_set(vocabulary.ADDITIVE)
_ONE_OF_A_KIND = normal_set("default primary")
_LABELS = normal_set(vocabulary.LABELS)
_RANKING = normal_set("over before after")


def is_sure(pair: Contrast) -> bool:
    if not pair.has_one_subject:
        return False
    if not pair.differing:
        return _is_reversed(pair)
    old, new = pair
    if old.wording.denied:
        return False  # one ban does not lift another
    if new.wording.denied:
        return _names_what_it_replaces(pair)
    if old.only and new.only and pair.differing in OPPOSITES:
        return True
    if len(old.only) != 1 or len(new.only) != 1 or _is_one_of_many(old):
        return False
    return all(map(is_number, pair.differing)) or _names_the_only_one(old)


def _is_reversed(pair: Contrast) -> bool:
    """One "not" more or less, or "A over B" turned round."""
    old, new = pair.old.wording, pair.new.wording
    if old.denied != new.denied:
        return bool(old.denied and new.denied) or not order.is_rearranged(old, new)
    return bool(_RANKING & old.terms) and sorted(old.texts) == sorted(new.texts)


def _names_what_it_replaces(pair: Contrast) -> bool:
    """As "Use B instead of A" does after "Use A"."""
    old, new = pair.old.wording, pair.new.wording
    is_in_its_place = "instead-of" in new.texts and len(pair.new.only) == 1 and not pair.old.only
    return is_in_its_place and new.denied <= old.terms and not pair.new.only & new.denied


def _neighbours(side: Side) -> tuple[list[str], list[str]]:
    """The words before and after the one term that differs."""
    texts = side.wording.texts
    place = texts.index(next(iter(side.only)))
    return texts[:place], texts[place + 1 :]


def _is_one_of_many(side: Side) -> bool:
    """As in "open port 80", "retry on 429" or "shard 2 is read-only"."""
    before, after = _neighbours(side)
    is_a_case = bool(_LABELS.intersection(before[-1:])) or (
        side.only <= side.wording.case and len(after) > 1
    )
    is_the_subject = len(before) < 2 and {*before} <= side.wording.terms and len(after) > 1
    return bool(_ADDITIVE & side.wording.terms) or is_a_case or is_the_subject


def _names_the_only_one(side: Side) -> bool:
    """As in "the default branch is X" or "use X as the primary database"."""
    before, after = _neighbours(side)
    fills_the_slot = before[-1:] == ["is"] or after[:1] == ["as"]
    return fills_the_slot and bool(_ONE_OF_A_KIND & side.wording.terms)
