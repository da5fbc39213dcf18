"""Removing secrets from text."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pipeline import folders
from pipeline.files import stamp
from pipeline.session import REDACTED

_MINIMUM = (
    r"(?:(?i:bearer |(?:api_key|secret|token|password)=[\"']?)(?!\[)(?P<value>[^\s\"']+))"
    r"|AKIA[A-Z0-9]{16,}|(?<![A-Za-z])(?:sk-|gh[po]_|github_pat_|xox[bps]-)[\w-]{10,}"
)


class Scrubbed(NamedTuple):
    texts: list[str]
    earlier: list[str]
    kinds: Counter[str]


def scrub(text: str) -> str:
    return scrub_together([text]).texts[0]


def scrub_together(texts: Sequence[str], earlier: Sequence[str] = ()) -> Scrubbed:
    kinds: Counter[str] = Counter()

    def redact(match: re.Match[str]) -> str:
        kinds["secret"] += 1
        return match[0].removesuffix(match["value"] or match[0]) + REDACTED

    return Scrubbed([re.sub(_MINIMUM, redact, text) for text in texts], list(earlier), kinds)


def rule_files() -> list[Path]:
    return [path for path in [folders.home() / "rules.yaml"] if path.exists()]


def fingerprint() -> str:
    return " ".join(["0", *map(stamp, rule_files())])
