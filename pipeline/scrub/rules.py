"""Reading our own rules. A test, not each start, checks them against their schema."""

import re
from functools import cache
from typing import Any, NamedTuple

import yaml

from pipeline.scrub.labels import label_pattern
from pipeline.scrub.literal import Finder, finder
from pipeline.scrub.model import Rule

_TOKEN_BODY = r"[\w-]{16,}"


class Rules(NamedTuple):
    ranked: list[Rule]  # the more telling kinds first
    find_anchors: Finder
    ranks_by_anchor: list[list[int]]  # for each anchor, the rules to try there


@cache
def parse(document: bytes) -> Rules:
    # The file holds only text, so the quickest loader will do.
    entries = yaml.load(document, getattr(yaml, "CBaseLoader", yaml.BaseLoader))["rules"]
    ranked = [_shape(entry) if "prefixes" in entry else _context(entry) for entry in entries]
    ranks: dict[str, list[int]] = {}
    for rank, rule in enumerate(ranked):
        for anchor in rule.anchors:
            ranks.setdefault(anchor, []).append(rank)
    return Rules(ranked, finder(list(ranks)), list(ranks.values()))


def _shape(entry: dict[str, Any]) -> Rule:
    prefix = "|".join(map(re.escape, entry["prefixes"]))
    return Rule(
        kind=entry["kind"],
        anchors=tuple(map(str.lower, entry["prefixes"])),
        pattern=f"(?:{prefix})(?P<body>{entry.get('body', _TOKEN_BODY)})",
        reader="token",
        judge=entry.get("judge", "random"),
    )


def _context(entry: dict[str, Any]) -> Rule:
    reader = entry.get("reader", "match")
    return Rule(
        kind=entry["kind"],
        anchors=tuple(entry["anchors"]),
        pattern=label_pattern(entry["pattern"]) if reader == "label" else entry["pattern"],
        reader=reader,
        judge=entry.get("judge", "any"),
        before=entry.get("before", ""),
        after=frozenset(entry.get("after", "").split()),
        not_after=frozenset(entry.get("not_after", "").split()),
    )
