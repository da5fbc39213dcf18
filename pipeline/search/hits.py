"""What a search is narrowed by, and the records that searches and listings return."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

from pipeline.base.terminal import counted

Span = tuple[int, int]  # start and end in a text

Source = Literal[
    "session",  # an exchange in the archive
    "learning",
    "palace",  # a drawer that we did not file
    "team",  # a drawer that a teammate shared
]


class Filters(NamedTuple):
    host: str = ""
    since: str = ""  # a time as `pipeline.times` writes it, or its start, such as a date
    until: str = ""  # the first time that is too late
    branch: str = ""  # a name, a part of one, or a pattern with *
    file: str = ""  # one that was edited: its path, a part of that, or a pattern

    def allow_unplaced(self, time: str) -> bool:
        """Whether something that has only a time or a date, and no host, branch or file, passes."""
        time = f"{time}T12" if len(time) == len("2000-01-01") else time
        in_period = self.since <= time and (not self.until or time < self.until)
        return in_period and not (self.host or self.branch or self.file)


def path_in(root: str, file: str) -> str:
    """The archive has paths from the repository's root; the caller may be anywhere in it."""
    if file and root and (os.path.isabs(file) or file.startswith("..")):
        path = Path(os.path.realpath(file))
        if path.is_relative_to(root):
            return path.relative_to(root).as_posix()
    return file


class Hit(NamedTuple):
    text: str  # a plain excerpt
    spans: tuple[Span, ...] = ()  # what to highlight in it
    score: float = 0.0  # comparable within one search only
    source: Source = "session"
    key: str = ""  # the session's
    id: str = ""  # the host's own id of the session, or the learning's id
    position: int | None = None  # of the exchange in its session, from 0
    project: str = ""
    host: str = ""
    time: str = ""
    branch: str = ""
    title: str = ""
    replaced_by: str = ""  # the id of the learning that replaced this one
    author: str = ""  # where it is not the user
    updated: str = ""  # when its session was last active
    files: tuple[str, ...] = ()  # that the exchange edited
    commits_since: int = 0  # that changed one of them
    overruled_by: str = ""  # the id of a later learning that seems to say otherwise
    decision: str = ""  # and what that says

    @property
    def cautions(self) -> list[str]:
        """Why it may no longer hold, in sentences."""
        overruled = f"Probably overruled by learning {self.overruled_by}: {self.decision}"
        changed = f"Its files have had {counted(self.commits_since, 'commit')} since."
        return [overruled] * bool(self.overruled_by) + [changed] * bool(self.commits_since)


class Results(NamedTuple):
    hits: list[Hit]
    notice: str = ""  # what the person should know, such as that the palace did not answer


class Tally(NamedTuple):
    """A project's sessions with one host that were last active on one local day."""

    day: str  # empty if they have no time
    host: str
    sessions: int
    exchanges: int
    updated: str


class Entry(NamedTuple):
    key: str
    host: str
    project: str
    title: str
    updated: str
    exchanges: int
    branch: str


class Origin(NamedTuple):
    """An exchange that a chat was given."""

    key: str
    position: int
    title: str
    text: str  # its start


class Reason(NamedTuple):
    """An exchange behind a commit, a file or a line."""

    key: str
    id: str
    host: str
    project: str
    title: str
    position: int
    time: str
    branch: str
    text: str  # the start of the prompt and of the closing answer
    evidence: str  # what the chat did, in words that follow "it"
    is_certain: bool  # else it is inferred, from subjects, files and times
    commit: str = ""

    @property
    def finding(self) -> str:
        return f"It {self.evidence}." if self.is_certain else f"Inferred: it {self.evidence}."


class Reasons(NamedTuple):
    reasons: list[Reason]  # best first
    notice: str = ""  # why there are none
