"""Removing secrets from text.

`rules` loads what to look for, `anchors` says where a rule is worth trying, a reader (`readers`)
marks out the value there, a judge (`judges`) tells a secret from code and prose, and `engine`
replaces it. Importing this package loads none of them.
"""

import zlib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pipeline import folders
from pipeline.files import stamp

ENGINE_VERSION = 1  # raise it when the code removes more than before: archives are scrubbed again


class Scrubbed(NamedTuple):
    texts: list[str]
    earlier: list[str]
    kinds: Counter[str]  # "GitHub token" -> how many were removed


def scrub(text: str) -> str:
    """The text with `[REDACTED]` in place of each secret."""
    return scrub_together([text]).texts[0]


def scrub_together(texts: Sequence[str], earlier: Sequence[str] = ()) -> Scrubbed:
    """Scrub the texts of one session, so that a secret found in one goes from all of them.

    `earlier` was scrubbed before: it loses only what `texts` now shows to be a secret.
    """
    from pipeline.scrub import engine, rules

    redactor = engine.Redactor(rules.load(_our_rules(), _users_rules()))
    cleaned = redactor.scrub(texts)
    return Scrubbed(cleaned, redactor.remove_repeats(earlier), redactor.kinds)


def rule_files() -> list[Path]:
    """Our rules, then the user's if there are any."""
    return [_our_rules(), *filter(stamp, [_users_rules()])]


def fingerprint() -> str:
    """Changes when scrubbing may. It holds no hash of the user's rules, which may name secrets."""
    return f"{ENGINE_VERSION}/{zlib.crc32(_our_rules().read_bytes()):08x}/{stamp(_users_rules())}"


@cache
def _our_rules() -> Path:
    return folders.bundled("configs", "rules.yaml")


def _users_rules() -> Path:
    return folders.home() / "rules.yaml"
