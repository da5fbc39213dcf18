"""The records that the parts of the scrubber hand to each other."""

import re
from functools import cache
from typing import Literal, NamedTuple

# A rule looks no further than this to decide, so that the work at each anchor is bounded.
# Only a value that was accepted is followed to its end.
REACH = 1500

Setting = Literal[
    "tight",  # name=value, as in .env files, commands and URLs
    "spaced",  # name = value, as in code and INI files
    "colon",  # name: value, as in YAML, JSON, type annotations and notes
    "argument",  # a place that only the secret can take, as between <password> tags
    "loose",  # a place that a word of a sentence can take too, as after --password
    "stated",  # "the password is value"
    "nearby",  # the name is merely close to the value
]


class Rule(NamedTuple):
    """An entry of a rules file. `schemas/rules.json` describes the fields."""

    kind: str
    anchors: tuple[str, ...]
    pattern: str
    reader: str
    judge: str
    before: str = ""
    after: frozenset[str] = frozenset()
    not_after: frozenset[str] = frozenset()


class Value(NamedTuple):
    """A stretch of text that may be a secret, and what stands around it."""

    text: str  # no vendor prefix, and only the start of a very long value
    setting: Setting = "argument"
    quote: str = ""
    name: str = ""
    lead: str = ""  # the line before the name
    rest: str = ""  # the line after the value


@cache
def regex(pattern: str) -> re.Pattern[str]:
    """Compile on first use: most rules are never tried in a given process."""
    return re.compile(pattern, re.ASCII)
