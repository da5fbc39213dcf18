"""Applying the rules, and replacing what they find."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from pipeline.base.errors import UserError
from pipeline.model.session import REDACTED
from pipeline.scrub.context import secrets_in_context
from pipeline.scrub.evidence import answered_secret
from pipeline.scrub.judges import JUDGES
from pipeline.scrub.known import Known, Lesson, may_be_a_term, recognised
from pipeline.scrub.literal import hits_in
from pipeline.scrub.model import REACH, regex
from pipeline.scrub.readers import READERS
from pipeline.scrub.readings import Reading, unboxed, undisguised
from pipeline.scrub.rules import Rules
from pipeline.scrub.words import MARKER, is_unguessable

_MOST_PASSES = 30


class Finding(NamedTuple):
    start: int
    end: int
    rank: int  # of findings that overlap, the lowest names the kind
    kind: str
    value: str
    is_doubtful: bool = False


class Scrubbed(NamedTuple):
    texts: list[str]
    earlier: list[str]
    kinds: Counter[str]  # "GitHub token" -> how many were removed
    known: Known  # the values themselves, which must never be written

    @property
    def unguessable(self) -> frozenset[str]:
        """The secrets that are too random to guess: only these may be kept as a keyed digest."""
        return frozenset(filter(is_unguessable, self.known.certain))

    def remove_from(self, text: str) -> str:
        """Another text without the secrets that were found here. No rule is applied to it."""
        return without_known(self.known, text)


class Engine(NamedTuple):
    ours: Rules
    users: Sequence[tuple[str, re.Pattern[str]]] = ()  # each with its kind
    allowed: Sequence[re.Pattern[str]] = ()

    def scrub(
        self,
        texts: Sequence[str],
        earlier: Sequence[str],
        known: Known,
        first: dict[int, list[Finding]] | None = None,
    ) -> tuple[list[str], list[str], Counter[str]]:
        """The texts and the earlier ones without secrets, and how many of each kind went.

        `known` learns what is found. `first` is what is found in each text, if the caller has that
        already. A removal can bring another secret into a rule's reach, so there are more passes.
        """
        cleaned, kinds = [*texts, *earlier], Counter[str]()
        pending: Iterable[int] = range(len(cleaned))
        for _ in range(_MOST_PASSES):
            found = first or {i: self.find(cleaned[i]) for i in pending if i < len(texts)}
            first = None
            if known.learn(_lessons((cleaned[i], each) for i, each in found.items())):
                pending = range(len(cleaned))
            changed = []
            for index in pending:
                text = cleaned[index]
                if findings := found.get(index, []) + self._repeated(known, text):
                    removals = _merged(_outside_markers(findings, text))
                    kinds.update(removal.kind for removal in removals)
                    cleaned[index] = _redacted(text, removals)
                    changed += [index] if removals else []
            if not (pending := changed):
                return cleaned[: len(texts)], cleaned[len(texts) :], kinds
        raise UserError(
            "Scrubbing kept finding more to remove, so nothing was stored. "
            "Check rules.yaml for a pattern that matches whatever follows [REDACTED]."
        )

    def scrub_session(
        self,
        texts: Sequence[str],
        earlier: Sequence[str],
        known: Known,
        replies: Iterable[tuple[str, str]],
    ) -> tuple[list[str], list[str], Counter[str]]:
        """As `scrub`, and a reply loses the secret that its question asked for."""
        answers = {
            reply: [Finding(*span, len(self.ours.ranked), "password", reply[slice(*span)])]
            for question, reply in replies
            if (span := answered_secret(question, reply)) and not self.allows(reply[slice(*span)])
        }
        # A branch's or a file's name is repeated in every exchange.
        found = {text: self.find(text) + answers.get(text, []) for text in set(texts)}
        return self.scrub(texts, earlier, known, {i: found[text] for i, text in enumerate(texts)})

    def knowledge(
        self, evidence: Iterable[str], texts: Iterable[str], is_known: Callable[[str], bool] | None
    ) -> Known:
        """The secrets that the evidence shows, and those of the texts that the caller knows."""
        known = Known()
        known.learn(_lessons((text, self.find(text)) for text in evidence))
        words = recognised(texts, is_known) if is_known else []
        known.learn(Lesson(word, "known secret") for word in words if not self.allows(word))
        return known

    def find(self, text: str) -> list[Finding]:
        """Every reading counts: `%20` may hide a secret's name, or be part of its value."""
        found, plain = self._apply(text), undisguised(text)
        for reading in (plain, unboxed(text)):
            if reading:
                found += _in_the_original(reading, self._apply(reading.text))
        found += self._in_context(text, plain, found)
        return self._without_allowed(found) if found and self.allowed else found

    def allows(self, value: str) -> bool:
        return any(pattern.fullmatch(value) for pattern in self.allowed)

    def _apply(self, text: str) -> list[Finding]:
        found = []
        ranked, find_anchors, ranks_by_anchor = self.ours
        done_until: dict[int, int] = {}  # no rule reads its own finding again: that is quadratic
        for anchor, position, _ in hits_in(text, find_anchors):
            for rank in ranks_by_anchor[anchor]:
                rule = ranked[rank]
                match = regex(rule.pattern).match(text, position, position + REACH)
                if match and position >= done_until.get(rank, 0):
                    for start, end in READERS[rule.reader](rule, match, JUDGES[rule.judge]):
                        done_until[rank] = end
                        found.append(Finding(start, end, rank, rule.kind, text[start:end]))
        for kind, pattern in self.users:
            for match in pattern.finditer(text):
                group = "value" if match.groupdict().get("value") is not None else 0
                found.append(Finding(*match.span(group), -1, kind, match[group]))
        return found

    def _in_context(self, text: str, plain: Reading | None, found: list[Finding]) -> list[Finding]:
        """What no rule found: a rule knows better where its value starts and ends."""
        seen, last = plain.text if plain else text, len(self.ours.ranked)
        more = [
            Finding(start, end, last, kind, seen[start:end], is_doubtful)
            for start, end, kind, is_doubtful in secrets_in_context(seen)
        ]
        if not more:
            return []
        taken = _merged(found)

        def is_new(finding: Finding) -> bool:
            following = bisect_right(taken, finding.start, key=lambda each: each.end)
            return following == len(taken) or taken[following].start >= finding.end

        return list(filter(is_new, _in_the_original(plain, more) if plain else more))

    def _without_allowed(self, found: list[Finding]) -> list[Finding]:
        """What another rule finds inside an allowed value is allowed with it."""
        kept, allowed_until = [], 0
        for finding in sorted(found, key=lambda finding: (finding.start, -finding.end)):
            if self.allows(finding.value):
                allowed_until = max(allowed_until, finding.end)
            elif finding.end > allowed_until:
                kept.append(finding)
        return kept

    def _repeated(self, known: Known, text: str) -> list[Finding]:
        last = len(self.ours.ranked)
        return [Finding(start, end, last, kind, "") for start, end, kind in known.find(text)]


def _in_the_original(reading: Reading, found: list[Finding]) -> list[Finding]:
    return [
        finding._replace(start=start, end=end)
        for finding in found
        for start, end in reading.originals(finding.start, finding.end)
    ]


def _lessons(found: Iterable[tuple[str, list[Finding]]]) -> Iterator[Lesson]:
    for text, findings in found:
        for start, end, _, kind, value, is_doubtful in findings:
            yield Lesson(value, kind, is_doubtful or may_be_a_term(text, start, end))


def without_known(known: Known, text: str) -> str:
    """The text with `[REDACTED]` for each known value. No rule is applied."""
    found = [Finding(start, end, 0, kind, "") for start, end, kind in known.find(text)]
    return _redacted(text, _merged(_outside_markers(found, text))) if found else text


def _outside_markers(found: list[Finding], text: str) -> Iterator[Finding]:
    """A marker is never a value, nor part of one."""
    markers = list(MARKER.finditer(text))
    for finding in found:
        following = bisect_right(markers, finding.start, key=re.Match.end)
        limit = markers[following].start() if following < len(markers) else len(text)
        if finding.start < min(finding.end, limit):
            yield finding._replace(end=min(finding.end, limit))


def _merged(found: Iterable[Finding]) -> list[Finding]:
    merged: list[Finding] = []
    for finding in sorted(found):
        if merged and finding.start < merged[-1].end:
            last = merged[-1]
            telling = min(last, finding, key=lambda each: each.rank)
            merged[-1] = telling._replace(start=last.start, end=max(last.end, finding.end))
        else:
            merged.append(finding)
    return merged


def _redacted(text: str, removals: list[Finding]) -> str:
    starts = [0, *(removal.end for removal in removals)]
    ends = [*(removal.start for removal in removals), len(text)]
    return REDACTED.join(text[start:end] for start, end in zip(starts, ends, strict=True))
