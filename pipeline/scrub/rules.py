"""Loading our rules and the user's."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from pipeline.files import stamp
from pipeline.scrub.anchors import Anchors
from pipeline.scrub.model import Rule

_TOKEN_BODY = r"[\w-]{16,}"


class Rules(NamedTuple):
    ours: tuple[Rule, ...]  # the more telling kinds first
    anchors: Anchors
    ranks_by_anchor: dict[str, list[int]]  # positions in `ours`
    users: tuple[tuple[str, re.Pattern[str]], ...] = ()  # kind and pattern
    allowed: tuple[re.Pattern[str], ...] = ()

    def allows(self, value: str) -> bool:
        return any(pattern.fullmatch(value) for pattern in self.allowed)


def load(our_file: Path, users_file: Path) -> Rules:
    """The rules as the files now have them."""
    ours = _load_ours(our_file, stamp(our_file))
    if users_stamp := stamp(users_file):
        from pipeline.scrub import users_rules

        users, allowed = users_rules.load(users_file, users_stamp)
        return ours._replace(users=users, allowed=allowed)
    return ours


@lru_cache(maxsize=1)
def _load_ours(path: Path, _stamp: str) -> Rules:
    # A test checks this file against its schema. It holds only text, so the quickest loader will do.
    document = yaml.load(path.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    ours = tuple(map(_rule, document["rules"]))
    ranks_by_anchor: dict[str, list[int]] = {}
    for rank, rule in enumerate(ours):
        for anchor in rule.anchors:
            ranks_by_anchor.setdefault(anchor, []).append(rank)
    return Rules(ours, Anchors(ranks_by_anchor), ranks_by_anchor)


def _rule(entry: dict[str, Any]) -> Rule:
    if prefixes := entry.get("prefixes"):
        prefix = "|".join(map(re.escape, prefixes))
        pattern = f"(?:{prefix})(?P<body>{entry.get('body', _TOKEN_BODY)})"
        anchors = tuple(map(str.lower, prefixes))
        return Rule(entry["kind"], anchors, pattern, "token", entry.get("judge", "random"))
    return Rule(
        entry["kind"],
        tuple(entry["anchors"]),
        entry["pattern"],
        entry.get("reader", "match"),
        entry.get("judge", "any"),
        entry.get("before", ""),
        frozenset(entry.get("after", "").split()),
        frozenset(entry.get("not_after", "").split()),
    )
