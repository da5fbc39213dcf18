"""Whether two learnings on one subject speak of different things, so that both can hold."""

import re
from itertools import dropwhile, pairwise, takewhile

from pipeline.learnings.compare import order, vocabulary
from pipeline.learnings.compare.contrast import LIGHT, Contrast, Side, Terms
from pipeline.learnings.compare.wording import is_number, normal_set

SCOPES = [normal_set(group.replace("/", " ")) for group in vocabulary.SCOPES.split()]
OPPOSITES = [normal_set(pair.replace("/", " ")) for pair in vocabulary.OPPOSITES.split()]

_CHANGE = normal_set(vocabulary.CHANGE) | {"instead-of"}
_VERBS = normal_set(vocabulary.VERBS) | LIGHT
_ADDING = normal_set(f"{vocabulary.ADDITIVE} {vocabulary.CUMULATIVE}")
_LABELS = normal_set(f"{vocabulary.LABELS} port")
_MEANS = normal_set("with as by via through use in to")
_PREPOSITIONS = _MEANS | normal_set("on at for from before after")
_AUXILIARIES = normal_set("is are must should can has have")
_LEADS_TO_A_CHOICE = _PREPOSITIONS | _AUXILIARIES | normal_set(vocabulary.CHOOSING)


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
    if not (pair.old.only and pair.new.only):
        return False
    if any(all(side.only & opposites for side in pair) for opposites in OPPOSITES):
        return _differ_in_thing_and_value(pair)
    signs = (
        _have_their_own_topics,
        _bans_something_else,
        _differ_in_thing_and_value,
        _say_it_of_two_things,
        _add_up,
        _opens_another_subject,
        _share_only_a_heading,
    )
    return any(sign(pair) for sign in signs)


def _have_their_own_topics(pair: Contrast) -> bool:
    """As "Stripe webhooks" and "GitHub webhooks" do, where a decision names its own."""
    return all(side.own_topic for side in pair) and any(side.own_topic & side.only for side in pair)


def _bans_something_else(pair: Contrast) -> bool:
    """As "Never log addresses" does beside "Log in JSON", or beside "Never log tokens"."""
    if any(is_number(term) or len(term) == 1 for term in pair.differing):
        return False  # a lone character may be a part of the negation
    return any(side.only - side.topic and side.only <= side.wording.denied for side in pair)


def _differ_in_thing_and_value(pair: Contrast) -> bool:
    """One sentence, filled in twice: audit events are kept for a year, and clicks for a week."""
    topics = pair.old.topic & pair.new.topic
    if all(any(map(is_number, side.only)) for side in pair):
        return all(_counted_things(side) - _VERBS - topics for side in pair)
    things = [
        (gone, come)
        for gone, come in _swaps(pair)
        if not (gone | come <= _VERBS or gone <= topics or come <= topics)
    ]
    return len(things) > 1


def _counted_things(side: Side) -> Terms:
    """Its own terms, without the amounts and their units."""
    units = {text for last, text in pairwise(side.wording.texts) if is_number(last)}
    return frozenset(term for term in side.only - units if not is_number(term)) - {"min", "max"}


def _say_it_of_two_things(pair: Contrast) -> bool:
    """What differs is the subject or the object, and what is said of it stays."""
    return all(_names_a_thing(side, pair.shared) for side in pair)


def _names_a_thing(side: Side, shared: Terms) -> bool:
    texts = side.wording.texts
    places = [place for place, text in enumerate(texts) if text in side.only]
    before, after = texts[: places[0]], texts[places[-1] + 1 :]
    if _LEADS_TO_A_CHOICE.intersection(before) or any(map(is_number, side.only)):
        return False
    if not side.wording.terms.intersection(before):
        return _has_its_own_subject(side) and bool(shared.intersection(after))
    rest = dropwhile(lambda text: text not in _PREPOSITIONS | _AUXILIARIES, after)
    return bool(shared.intersection(rest))


def _add_up(pair: Contrast) -> bool:
    """As "Ignore dist" and "Ignore build" do, or two things that every migration must be."""

    def is_an_item(side: Side) -> bool:
        before = [*takewhile(lambda text: text not in side.only, side.wording.texts)]
        if any(map(is_number, side.only)):
            return bool(_ADDING.intersection(before[:1]) and _LABELS.intersection(before[-1:]))
        return bool(_ADDING.intersection(before)) and not _MEANS.intersection(before)

    return all(map(is_an_item, pair))


def _swaps(pair: Contrast) -> list[tuple[Terms, Terms]]:
    """At each place where the sentences differ, the weighty terms that each has there."""
    old, new = pair
    edits = order.edits(old.wording, new.wording)
    swaps = [(old.only.intersection(gone), new.only.intersection(come)) for gone, come in edits]
    return list(filter(all, swaps))


def _opens_another_subject(pair: Contrast) -> bool:
    """As "Templates are written in MJML" does under "Email", with no word of the topic in it."""
    return not pair.shared - LIGHT and any(
        _has_its_own_subject(side) and not side.topic & side.wording.terms
        for side in pair
        if len(side.only) > 1
    )


def _has_its_own_subject(side: Side) -> bool:
    """A sentence starts with its subject or a verb. Only the first is plural, or has "is" next."""
    words = list(dropwhile(lambda word: not word.is_term, side.wording.words))
    after = [word.text for word in words[1:] if word.text not in side.only][:2]
    is_plural = re.search(r"[^su]s$", words[0].written) is not None
    is_subject = is_plural or bool(_AUXILIARIES.intersection(after[:1]))
    return words[0].text in side.only and is_subject and "the" not in after[1:]


def _share_only_a_heading(pair: Contrast) -> bool:
    """Two whole statements under a topic as wide as "Testing", with no word in common."""
    topics = pair.old.topic | pair.new.topic
    if len(topics) > 1 or pair.shared - topics - LIGHT:
        return False
    own = [side.only - topics for side in pair]
    are_rivals = all(side.wording.names & terms for side, terms in zip(pair, own, strict=True))
    are_amounts = all(any(map(is_number, terms)) for terms in own)
    return not (are_rivals or are_amounts) and min(map(len, own)) > 1 and sum(map(len, own)) > 5
