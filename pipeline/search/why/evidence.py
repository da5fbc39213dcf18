"""What ties an exchange to a commit. Each rule is a function, and they are listed best first."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from pipeline.archive.merge import is_copy_of
from pipeline.base import times
from pipeline.base.history import Commit, History
from pipeline.base.terminal import counted
from pipeline.model.activity import Action
from pipeline.model.session import Exchange, Session

MINUTE, DAY = 60, 86400
LONGEST_WAIT = 30 * DAY  # from a chat to the commit of its work, as when a pull request is squashed
SHORT_HASH = 7

_SLOWEST_COMMIT = 10 * MINUTE  # git dates a commit before it runs the hooks
_CLOCKS_DIFFER = MINUTE
_LEAST_SHARE = 0.25  # of a commit's files, for an edit alone to count
_PULL_REQUEST = re.compile(r" \(#(\d+)\)$|^Merge pull request #(\d+) ")


class Made(NamedTuple):
    """A commit as a chat recorded it, at some time from `earliest` to `latest`."""

    subject: str
    hash: str
    earliest: float
    latest: float


class Moment(NamedTuple):
    """An exchange in its session."""

    session: Session
    position: int

    @property
    def exchange(self) -> Exchange:
        return self.session.exchanges[self.position]

    @property
    def time(self) -> str:
        return self.exchange.time or self.session.started or self.session.updated

    @property
    def end(self) -> float:
        following = (each.time for each in self.session.exchanges[self.position + 1 :])
        return seconds(next(filter(None, following), self.session.updated))

    def commits(self) -> list[Made]:
        """Without activity there are only subjects, and the span of the exchange."""
        actions = [action for action in self.exchange.activity if action.kind == "commit"]
        noted = [Action("commit", text) for kind, text in self.exchange.notes if kind == "commit"]
        return [
            Made(action.text, action.hash, seconds(action.time), seconds(action.time))
            if action.time and action.outcome == "ok"
            else Made(action.text, action.hash, seconds(self.time), self.end + _SLOWEST_COMMIT)
            for action in actions or noted
        ]

    def files_so_far(self) -> set[str]:
        exchanges = self.session.exchanges[: self.position + 1]
        return {file for exchange in exchanges for file in exchange.files}


class Link(NamedTuple):
    moment: Moment
    evidence: str
    is_certain: bool = False


def seconds(time: str) -> float:
    return times.parse(normal).timestamp() if (normal := times.normalise(time)) else 0


def is_same_hash(one: str, other: str) -> bool:
    return bool(one and other) and (one.startswith(other) or other.startswith(one))


def by_hash(moments: Sequence[Moment], commit: str) -> Iterator[Link]:
    for moment in moments:
        for action in moment.exchange.activity:
            if action.hash and is_same_hash(action.hash, commit):
                yield Link(moment, f"made commit {action.hash}: git printed that hash", True)


def by_mention(moments: Sequence[Moment], commit: str) -> Iterator[Link]:
    """The earliest first: later ones are likely to have read the hash in the log."""
    start = commit[:SHORT_HASH]
    for moment in reversed(moments):
        if start in (answer := moment.exchange.answer):
            hashes = re.findall(rf"\b{start}[0-9a-f]*\b", answer)
            if any(is_same_hash(each, commit) for each in hashes):
                yield Link(moment, f"only mentions the hash {start}")


class Tracer:
    """Finds the exchanges behind a commit that git has, among moments that come newest first."""

    def __init__(self, commit: Commit, history: History, moments: Sequence[Moment]) -> None:
        self._commit, self._history, self._moments = commit, history, moments
        self._made = [
            (moment, made)
            for moment in moments
            for made in moment.commits()
            if made.earliest <= commit.committed + _SLOWEST_COMMIT
        ]

    def links(self, files: Collection[str]) -> list[Link]:
        """Best first. An edit counts only if it is to one of these files."""
        commit = self._commit
        found = [
            *by_hash(self._moments, commit.hash),
            *self._rewritten(self._has_subject_and_time, "the same subject and author time"),
            *self._rewritten(self._is_named, "a hash that the message names"),
            *self._rewritten(self._is_listed, "a subject that the message lists, as a squash does"),
            *self._rewritten(self._is_reworded, "the same author time and files"),
            *self._rewritten(self._has_subject_and_files, "the same subject and files"),
            *self._by_pull_request(),
            *self._by_edits(files, commit.authored),
        ]
        # Edits that were amended or squashed in are younger than the author time.
        found = found or list(self._by_edits(files, commit.committed))
        return [*found, *by_mention(self._moments, commit.hash)]

    def _rewritten(self, fits: Callable[[Moment, Made], bool], evidence: str) -> Iterator[Link]:
        fitting = [(moment, made) for moment, made in self._made if fits(moment, made)]
        fitting.sort(key=lambda pair: abs(pair[1].latest - self._commit.authored))
        for moment, made in fitting:
            earlier = self._history.commit(made.hash) if made.hash else None
            if not (earlier and self._history.are_in_line(earlier, self._commit)):
                name = f"commit {made.hash}" if made.hash else "a commit"
                yield Link(moment, f"made {name}, with {evidence}")

    def _has_subject_and_time(self, moment: Moment, made: Made) -> bool:
        return self._has_subject(made) and self._is_at_author_time(made, _SLOWEST_COMMIT)

    def _has_subject_and_files(self, moment: Moment, made: Made) -> bool:
        return (
            self._has_subject(made) and self._is_recent(made) and self._shares_files(moment, made)
        )

    def _is_named(self, moment: Moment, made: Made) -> bool:
        """As `git merge --squash` and `git cherry-pick -x` name it."""
        named = rf"(?m)^(?:\(cherry picked from )?commit {re.escape(made.hash)}"
        return bool(made.hash and re.search(named, self._commit.message))

    def _is_listed(self, moment: Moment, made: Made) -> bool:
        lines = (line.lstrip("*- ").rstrip() for line in self._commit.message.split("\n")[1:])
        is_listed = self._is_recent(made) and any(is_copy_of(made.subject, each) for each in lines)
        return is_listed and self._shares_files(moment, made)

    def _is_reworded(self, moment: Moment, made: Made) -> bool:
        if not self._is_at_author_time(made, 2 * MINUTE):
            return False
        earlier = self._history.commit(made.hash) if made.hash else None
        is_same_time = not earlier or earlier.authored == self._commit.authored
        return is_same_time and self._shares_files(moment, made)

    def _has_subject(self, made: Made) -> bool:
        whole = self._commit.subject
        forms = (whole, _PULL_REQUEST.sub("", whole), self._commit.message.partition("\n")[0])
        return any(is_copy_of(made.subject, form) for form in forms)

    def _is_at_author_time(self, made: Made, delay: float) -> bool:
        return made.earliest - delay <= self._commit.authored <= made.latest + _CLOCKS_DIFFER

    def _is_recent(self, made: Made) -> bool:
        return made.latest >= self._commit.authored - LONGEST_WAIT

    def _shares_files(self, moment: Moment, made: Made) -> bool:
        if self._commit.files & moment.files_so_far():
            return True
        earlier = self._history.commit(made.hash) if made.hash else None
        return bool(earlier and earlier.files & self._commit.files)

    def _by_pull_request(self) -> Iterator[Link]:
        if found := _PULL_REQUEST.search(self._commit.subject):
            number = found[1] or found[2]
            for moment in self._moments:
                notes = (text for kind, text in moment.exchange.notes if kind == "pull-request")
                if any(text.endswith(f"/{number}") for text in notes):
                    yield Link(moment, f"opened pull request {number}, which the subject names")

    def _by_edits(self, files: Collection[str], until: float) -> Iterator[Link]:
        """Each session's last edit of files that no commit in between took in."""
        since = dict.fromkeys(files, self._commit.authored - LONGEST_WAIT)
        for earlier in self._history.before(self._commit, self._commit.authored - LONGEST_WAIT):
            for file in earlier.files.intersection(files):
                since[file] = max(since[file], earlier.authored)
        edits: dict[str, tuple[Moment, set[str]]] = {}
        for moment in self._moments:
            if touched := since.keys() & moment.exchange.files:
                time = seconds(moment.time)
                if touched := {file for file in touched if since[file] < time <= until}:
                    edits.setdefault(moment.session.key, (moment, set()))[1].update(touched)
        for moment, touched in sorted(edits.values(), key=lambda each: -len(each[1])):
            if len(touched) >= _LEAST_SHARE * len(files):
                share = f"{len(touched)} of its {counted(len(self._commit.files), 'file')}"
                yield Link(moment, f"edited {share} before it was committed")
