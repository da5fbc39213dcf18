"""From a commit, a file or a line to the exchanges behind it, each with its `evidence`."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from pipeline.archive import store
from pipeline.base.errors import UserError
from pipeline.base.history import Commit, History
from pipeline.model.session import Exchange, Session
from pipeline.search.hits import Reason, Reasons
from pipeline.search.why import evidence
from pipeline.search.why.evidence import LONGEST_WAIT, SHORT_HASH, Link, Moment, seconds
from pipeline.views import index

LONGEST_TARGET = 4096
_COMMITS_OF_A_FILE = 200  # searched for its earlier names
_ASKED, _ANSWERED = 300, 500  # characters that are quoted

_HASH = re.compile(r"[0-9a-fA-F]{6,64}")
_LINE = re.compile(r"(?s)(.+?)(?::|#L)(\d{1,9})(?::\d+)?")


class Why:
    """Answers in one repository. `read` gives the sessions with these keys, as they may be seen."""

    def __init__(
        self,
        root: str,
        projects: Collection[str],
        read: Callable[[Iterable[str]], Iterable[Session]],
    ) -> None:
        self._history, self._read = History(root), read
        self._listed = [each for each in index.listing() if each.project in projects]

    def trace(self, target: str, folder: str) -> Reasons:
        """A relative path starts in `folder`. A file that exists goes before any other reading."""
        if not 0 < len(target := target.strip()) <= LONGEST_TARGET or "\0" in target:
            raise UserError("Name a commit, a file, or a line as FILE:LINE.")
        if not os.path.lexists(os.path.join(folder, target)):
            if line := _LINE.fullmatch(target):
                return self._line(self._in_repository(line[1], folder), int(line[2]))
            if commit := self._history.commit(target):
                return self._commit(commit)
            if _HASH.fullmatch(target):
                return self._unknown_commit(target.lower())
        return self._file(self._in_repository(target, folder))

    def _commit(self, commit: Commit, file: str = "") -> Reasons:
        moments = self._moments(
            [commit.hash[:SHORT_HASH]], commit.authored - LONGEST_WAIT, commit.committed
        )
        links = evidence.Tracer(commit, self._history, moments).links(
            [file] if file else commit.files
        )
        if file:  # of the chats behind a commit, those that wrote this part of it
            links = [_at_edit_of(file, link) for link in links]
            links.sort(key=lambda link: file not in link.moment.exchange.files)
        return _reasons(
            _one_for_each_session(links),
            f"Cannot tell: no chat made commit {commit.hash[:SHORT_HASH]}, or edited its files "
            "before it.",
            commit.hash,
        )

    def _unknown_commit(self, commit: str) -> Reasons:
        moments = self._moments([commit[:SHORT_HASH]])
        links = [*evidence.by_hash(moments, commit), *evidence.by_mention(moments, commit)]
        return _reasons(
            _one_for_each_session(links),
            "Cannot tell: no chat recorded that hash, and git has no such commit here. Fetch it, "
            "or ask in its repository.",
            commit,
        )

    def _line(self, file: str, number: int) -> Reasons:
        line = self._history.blame(file, number)
        if line and line.commit and (commit := self._history.commit(line.commit)):
            return self._commit(commit, line.file)
        changes = self._history.changes(file, 1)
        if changes and not line:
            return Reasons([], "Cannot tell: git blame finds no such line in that file.")
        since = changes[0].committed if changes else 0
        return _reasons(
            (
                Link(moment, "edited the file, in which this line is not committed")
                for moment in self._moments([file])
                if file in moment.exchange.files and moment.end >= since
            ),
            "Cannot tell: that line is not committed, and no chat has edited its file lately.",
        )

    def _file(self, file: str) -> Reasons:
        changes = self._history.changes(file, _COMMITS_OF_A_FILE)
        is_folder = os.path.isdir(os.path.join(self._history.root, file))
        if is_folder:
            raise UserError("That is a folder. Name a file, or use `recall --file` for a folder.")
        names = {file}.union(*(commit.files for commit in changes))
        links = [
            Link(moment, f"edited {file if file in edited else min(edited)}", is_certain=True)
            for moment in self._moments(names)
            if (edited := names.intersection(moment.exchange.files))
        ]
        # A command may have written it, and then only its commit is on record.
        latest = self._history.commit(changes[0].hash) if changes and not links else None
        if latest and (found := self._commit(latest, file)).reasons:
            return found
        return _reasons(links, "Cannot tell: that is no commit, and no chat edited such a file.")

    def _moments(self, texts: Collection[str], since: float = 0, until: float = -1) -> list[Moment]:
        """Newest first, those of the sessions that hold one of these texts or were in this span."""
        keys = [
            each.key
            for each in self._listed
            if (seconds(each.started) <= until and since <= seconds(each.updated))
            or store.may_hold(each.key, texts)
        ]
        # Of an exchange's copies in forks, that of the session which ended first comes first.
        sessions = sorted(self._read(keys), key=lambda session: session.updated)
        moments = [Moment(each, n) for each in sessions for n in range(len(each.exchanges))[::-1]]
        return sorted(moments, key=lambda moment: moment.time, reverse=True)

    def _in_repository(self, file: str, folder: str) -> str:
        """The archive has paths from the repository's root; the person may be anywhere in it."""
        root, given = self._history.root, Path(file.replace("\\", "/"))
        path = Path(os.path.realpath(folder / given.parent), given.name)
        if not (root and path.is_relative_to(root)):
            return given.as_posix()
        is_from_root = not os.path.lexists(path) and os.path.lexists(root / given)
        return (given if is_from_root else path.relative_to(root)).as_posix()


def _at_edit_of(file: str, link: Link) -> Link:
    """The same link, at the last exchange up to there that edited the file."""
    session, position = link.moment
    edits = (n for n in range(position, -1, -1) if file in session.exchanges[n].files)
    return link._replace(moment=Moment(session, next(edits, position)))


def _one_for_each_session(links: Iterable[Link]) -> Iterator[Link]:
    seen = set()
    for link in links:
        if (key := link.moment.session.key) not in seen:
            seen.add(key)
            yield link


def _reasons(links: Iterable[Link], otherwise: str, commit: str = "") -> Reasons:
    found: dict[object, Reason] = {}
    for moment, words, is_certain in links:
        session, exchange = moment.session, moment.exchange
        reason = Reason(
            *(session.key, session.id, session.host, session.project, session.heading),
            *(moment.position, moment.time, exchange.branch, _quoted(exchange)),
            *(words, is_certain, commit),
        )
        is_named = exchange.id and exchange.time  # as its copy in a fork then is
        found.setdefault((exchange.id, exchange.time) if is_named else reason, reason)
    return Reasons(list(found.values()), "" if found else otherwise)


def _quoted(exchange: Exchange) -> str:
    """What was asked, and the closing answer."""
    plans = (text for kind, text in exchange.notes if kind == "plan")
    asked = _start_of(exchange.own_words or exchange.prompt or next(plans, ""), _ASKED)
    answered = _start_of(exchange.closing or exchange.answer, _ANSWERED)
    return "\n".join(filter(None, (asked and f"> {asked}", answered)))


def _start_of(text: str, length: int) -> str:
    words = " ".join(text[: 4 * length].split())
    return words if len(words) <= length else words[:length].rsplit(" ", 1)[0] + " …"
