"""Applying the rules, and replacing what they find."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pipeline.errors import UserError
from pipeline.scrub.judges import JUDGES
from pipeline.scrub.readers import READERS
from pipeline.scrub.repeats import Repeats
from pipeline.scrub.rules import Rules
from pipeline.scrub.view import undisguised
from pipeline.scrub.words import MARKER
from pipeline.session import REDACTED

_MOST_PASSES = 30


class Finding(NamedTuple):
    start: int
    end: int
    rank: int  # of findings that overlap, the lowest names the kind
    kind: str
    value: str


class Redactor:
    """Scrubs one session, and remembers its secrets for as long as that takes."""

    def __init__(self, rules: Rules) -> None:
        self.kinds: Counter[str] = Counter()
        self._rules = rules
        self._repeats = Repeats()

    def scrub(self, texts: Sequence[str]) -> list[str]:
        """A removal can bring another secret into a rule's reach, so go on until none is left."""
        cleaned = list(texts)
        changed: Iterable[int] = range(len(cleaned))
        for _ in range(_MOST_PASSES):
            found = {index: self._find(cleaned[index]) for index in changed}
            if self._repeats.learn((f.value, f.kind) for each in found.values() for f in each):
                changed = range(len(cleaned))
            changed = [i for i in changed if self._clean(cleaned, i, found.get(i, []))]
            if not changed:
                return cleaned
        raise UserError(
            "Scrubbing kept finding more to remove, so nothing was stored. "
            "Check rules.yaml for a pattern that matches whatever follows [REDACTED]."
        )

    def remove_repeats(self, texts: Sequence[str]) -> list[str]:
        cleaned = list(texts)
        for index in range(len(cleaned)):
            self._clean(cleaned, index, [])
        return cleaned

    def _find(self, text: str) -> list[Finding]:
        """Both readings count: `%20` or `\\"` may hide a secret's name, or be part of its value."""
        found = list(_apply(self._rules, text))
        if view := undisguised(text):
            for finding in _apply(self._rules, view.text):
                start, end = view.original(finding.start, finding.end)
                found.append(finding._replace(start=start, end=end))
        return [f for f in found if not self._rules.allows(f.value)] if found else found

    def _clean(self, texts: list[str], index: int, found: list[Finding]) -> bool:
        """Replace the findings and repeats in one of the texts, and say if there were any."""
        text = texts[index]
        if self._repeats:
            last = len(self._rules.ours)
            found = found + [Finding(*span, last, k, "") for span, k in self._repeats.find(text)]
        if not found:
            return False
        pieces, position = [], 0
        for finding in _merged(_outside_markers(found, text)):
            pieces += [text[position : finding.start], REDACTED]
            position = finding.end
            self.kinds[finding.kind] += 1
        texts[index] = "".join(pieces) + text[position:]
        return bool(pieces)


def _apply(rules: Rules, text: str) -> Iterator[Finding]:
    done_until: dict[int, int] = {}  # no rule reads its own finding again, which keeps this linear
    for position, anchor in rules.anchors.find(text):
        for rank in rules.ranks_by_anchor[anchor]:
            if position < done_until.get(rank, 0):
                continue
            rule = rules.ours[rank]
            for start, end in READERS[rule.reader](rule, text, position, JUDGES[rule.judge]):
                done_until[rank] = end
                yield Finding(start, end, rank, rule.kind, text[start:end])
    for kind, pattern in rules.users:
        group = "value" if "value" in pattern.groupindex else 0
        for match in pattern.finditer(text):
            if match[group]:
                yield Finding(*match.span(group), -1, kind, match[group])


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
