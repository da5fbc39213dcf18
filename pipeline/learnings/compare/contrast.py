"""Two learnings side by side: what they share, and what only one of them says."""

from typing import NamedTuple

from pipeline.learnings.compare import vocabulary
from pipeline.learnings.compare.wording import Wording, normal_set, wording_of
from pipeline.model.learning import Learning

Terms = frozenset[str]

LIGHT = normal_set(vocabulary.LIGHT)
_HEADINGS = normal_set(vocabulary.HEADINGS) | LIGHT
_NO_TOPIC = normal_set("general note misc")


class Side(NamedTuple):
    wording: Wording
    topic: Terms
    only: Terms  # the weighty terms that the other decision lacks
    own_topic: Terms  # the words of the topic that the other learning has nowhere

    @property
    def context(self) -> Terms:
        return self.topic | self.wording.reason


class Contrast(NamedTuple):
    old: Side
    new: Side

    @property
    def shared(self) -> Terms:
        return self.old.wording.terms & self.new.wording.terms

    @property
    def differing(self) -> Terms:
        return self.old.only | self.new.only

    @property
    def topics_diverge(self) -> bool:
        return all(side.own_topic - side.only for side in self)

    @property
    def has_one_subject(self) -> bool:
        return not any(side.own_topic - side.only for side in self)

    def similarity(self) -> float:
        """Jaccard over the decisions' terms, or with the topics if that is higher."""
        if self.old.wording.texts == self.new.wording.texts and not self.shared:
            return 1
        old, new = (side.wording.terms | side.wording.reason for side in self)
        return max(jaccard(old, new), jaccard(old | self.old.topic, new | self.new.topic))

    def is_related(self) -> bool:
        topics = (side.topic - _HEADINGS or side.topic for side in self)
        if jaccard(*topics) >= 0.5 and not self.topics_diverge:
            return True
        overlap = jaccard(*(side.wording.terms - LIGHT for side in self))
        return overlap >= (0.6 if self.topics_diverge else 0.25)


def contrast(old: Learning, new: Learning) -> Contrast:
    return Contrast(_side(old, new), _side(new, old))


def jaccard(first: Terms, second: Terms) -> float:
    return len(first & second) / len(first | second) if first or second else 0


def _side(learning: Learning, other: Learning) -> Side:
    wording = wording_of(learning.decision, means_last=" with " in other.decision)
    theirs = wording_of(other.decision, means_last=" with " in learning.decision)
    topic = _topic(learning)
    return Side(
        wording,
        topic,
        only=wording.terms - theirs.terms - (LIGHT - wording.names),
        own_topic=topic - _HEADINGS - _topic(other) - theirs.terms - theirs.reason,
    )


def _topic(learning: Learning) -> Terms:
    return wording_of(learning.topic.lower()).terms - _NO_TOPIC
