"""What one run of the tasks is asked to do, and what came of it."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class Job:
    sources: tuple[Path, ...] = ()  # files and folders; without any, every host's places
    folder: str = ""  # where the chats ran, for a transcript that does not say
    projects: frozenset[str] | None = None  # the ids of the only ones to take in
    whole_archive: bool = True  # if false, later steps see only the sessions in `sources`
    archived: frozenset[str] | None = None  # if given, those sessions, and no transcript is read
    mine: bool = True
    background: bool = False  # nobody is watching: leave cores free, show and ask nothing
    parallel: bool = False  # whether a large import may start worker processes
    urgent: bool = False  # mine before a bulk import's next batch
    extract: str | None = None
    existing: Literal["keep", "replace"] | None = None  # drawers that others filed for our chats
    mirror: bool = False  # also in the background, where only its own lane may wait for a share
    rebuild: bool = False
    reread: bool = False  # add what is newly found in old chats, even if a text was erased
    force_scrub: bool = False  # even if the rules change much of the archive


class Skipped(NamedTuple):
    path: str
    reason: str


@dataclass
class Report:
    """Tasks record expected failures here, since a failed task would stop all that follows."""

    found: int = 0  # transcripts
    converted: int = 0
    unchanged: int = 0
    excluded: int = 0
    withheld: int = 0  # exchanges that wait for `reseed --reread`
    filed: int = 0  # segments
    skipped: list[Skipped] = field(default_factory=list)
    sessions: set[str] = field(default_factory=set)  # keys of those in the transcripts
    changed: set[str] = field(default_factory=set)  # keys of those that this run wrote
    scrubbed: dict[str, Counter[str]] = field(default_factory=dict)  # by changed rules
    received: set[str] = field(default_factory=set)  # keys of those that the mirror changed
    sent: int = 0  # sessions
    mirror_failure: str = ""  # why its folder could not be read or written
    mirror_problems: list[str] = field(default_factory=list)  # of single files
    notices: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def __add__(self, other: "Report") -> "Report":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Report(*(a | b if isinstance(a, set | dict) else a + b for a, b in pairs))

    @property
    def is_idle(self) -> bool:
        """Whether there were transcripts, and nothing has come of them."""
        return self.found > 0 and not (self.changed or self.scrubbed or self.has_failed)

    @property
    def has_failed(self) -> bool:
        return bool(self.skipped or self.errors)
