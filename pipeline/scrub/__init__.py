"""Removing secrets from text.

`rules` loads what to look for, `literal` says where a rule is worth trying, a reader (`readers`)
marks out the value there, and a judge (`judges`) tells a secret from code and prose. `context`
starts from the other end, at each word that looks like a secret. `known` finds a value again, and
`engine` replaces them all. Importing this package loads none of them.
"""

import os
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.base import folders
from pipeline.base.files import stamp

if TYPE_CHECKING:
    from pipeline.scrub.engine import Engine, Scrubbed

ENGINE_VERSION = 4  # raise it when the code removes more than before: archives are scrubbed again


def scrub(text: str) -> str:
    """The text with `[REDACTED]` in place of each secret."""
    engine = _engine()
    if not (findings := engine.find(text)):
        return text
    return engine.scrub([text], (), engine.knowledge((), (), None), {0: findings})[0][0]


def scrub_together(
    texts: Sequence[str],
    earlier: Sequence[str] = (),
    *,
    evidence: Iterable[str] = (),
    replies: Iterable[tuple[str, str]] = (),
    is_known: Callable[[str], bool] | None = None,
) -> "Scrubbed":
    """Scrub the texts of one session, so that a secret found in one goes from all of them.

    `earlier` was scrubbed before: it loses only what is now known to be a secret.
    `evidence` is searched for secrets too, but is not returned.
    `replies` pairs what the assistant said with the one of `texts` that the person typed next.
    `is_known` is asked about each bare word that is too random to guess, and a yes removes it.
    """
    from pipeline.scrub.engine import Scrubbed

    engine = _engine()
    known = engine.knowledge(evidence, {*texts, *earlier}, is_known)
    return Scrubbed(*engine.scrub_session(texts, earlier, known, replies), known)


def evidence_in(texts: Iterable[str], transcript: Iterable[bytes]) -> list[str]:
    """What a raw transcript, tool output included, says around the texts' secret-looking words.

    The transcript comes in chunks of any size, and is not read if there is no such word.
    """
    from pipeline.scrub.evidence import surroundings

    return surroundings(texts, transcript)


def traces_of(secrets: Iterable[str]) -> Callable[[str], bool]:
    """A quick test of whether a text, however it is escaped or encoded, may hold one of these."""
    from pipeline.scrub.known import traces
    from pipeline.scrub.literal import finder, hits_in

    find = finder(sorted({trace[:32].lower() for secret in secrets for trace in traces(secret)}))
    return lambda text: any(hits_in(text, find))


def rule_files() -> list[Path]:
    """Our rules, then the user's if there are any."""
    return [folders.bundled("configs", "rules.yaml"), *filter(stamp, [_users_file()])]


def fingerprint() -> str:
    """Changes when scrubbing may. It holds no hash of the user's rules, which may name secrets."""
    return f"{ENGINE_VERSION}/{zlib.crc32(_our_rules()):08x}/{stamp(_users_file())}"


def _engine() -> "Engine":
    # Working out the folder and failing to stat would take as long as scrubbing a message.
    users_file = _file_for(os.environ.get("PALACE_KEEPER_HOME") or os.environ.get("HOME"))
    return _load(users_file, stamp(Path(users_file)) if os.access(users_file, os.F_OK) else "")


@lru_cache(maxsize=1)
def _file_for(_variable: str | None) -> str:
    return str(_users_file())


@lru_cache(maxsize=1)
def _load(users_file: str, users_stamp: str) -> "Engine":
    from pipeline.scrub import rules
    from pipeline.scrub.engine import Engine

    if not users_stamp:
        return Engine(rules.parse(_our_rules()))
    from pipeline.scrub import users_rules

    return Engine(rules.parse(_our_rules()), *users_rules.load(Path(users_file)))


@cache
def _our_rules() -> bytes:
    """Read once, like the code: a process that outlives an upgrade keeps its old fingerprint."""
    return rule_files()[0].read_bytes()


def _users_file() -> Path:
    return folders.home() / "rules.yaml"
