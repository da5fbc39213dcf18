"""A repository's commits, as git itself tells them. What git does not know is empty or `None`."""

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pipeline.base.branches import PATIENCE, run_git
from pipeline.base.errors import UserError

_PLAIN = ("-c", "log.showSignature=false", "-c", "core.fsmonitor=", "-c", "core.quotePath=false")
_FORMAT = "--format=%x01%H%x02%at%x02%ct%x02%B%x02"


class Commit(NamedTuple):
    hash: str
    authored: float  # seconds since 1970; an amend, a rebase and a cherry-pick keep this
    committed: float
    message: str
    files: frozenset[str]

    @property
    def subject(self) -> str:
        """Git joins the lines of the first paragraph."""
        return " ".join(self.message.strip().partition("\n\n")[0].split("\n"))


class Line(NamedTuple):
    commit: str  # the last to change it; empty if the change is not committed
    file: str  # its name in that commit


class History(NamedTuple):
    root: str  # empty outside a repository
    patience: float = PATIENCE

    def commit(self, revision: str) -> Commit | None:
        found = self._log("-1", "--end-of-options", f"{revision}^{{commit}}", "--")
        return found[0] if found and ".." not in revision and revision[0] != "^" else None

    def changes(self, file: str, limit: int) -> list[Commit]:
        """A file's latest commits, each with the name that it then had."""
        return self._log(f"-{limit}", "--follow", "--", file)

    def since(self, time: float, files: Sequence[str]) -> list[Commit]:
        """The commits to these files, back to a time."""
        return self._log(f"--max-age={max(int(time), 0)}", "--no-renames", "--", *files)

    def before(self, commit: Commit, since: float) -> list[Commit]:
        """Its ancestors, back to a time."""
        return self._log(f"--max-age={max(int(since), 0)}", commit.hash, "--")[1:]

    def are_in_line(self, one: Commit, other: Commit) -> bool:
        """Whether one descends from the other, and so cannot be a rewriting of it."""
        return self._ask("merge-base", one.hash, other.hash).strip() in (one.hash, other.hash)

    def blame(self, file: str, number: int) -> Line | None:
        options = ("--porcelain", "--no-textconv", "-w", "-M", f"-L{number},{number}")
        answer = self._ask("blame", *options, "--", file)
        if not (name := re.search(r"(?m)^filename (.+)", answer)):
            return None
        commit = answer.partition(" ")[0]
        return Line(commit if commit.strip("0") else "", file if name[1][0] == '"' else name[1])

    def _log(self, *arguments: str) -> list[Commit]:
        answer = self._ask("log", _FORMAT, "--encoding=UTF-8", "--name-only", "-z", *arguments)
        entries = re.findall(r"(?s)\x01(\w+)\x02(\d+)\x02(\d+)\x02(.*?)\x02\0\n?([^\x01]*)", answer)
        return [
            Commit(name, int(authored), int(committed), message, frozenset(files.split("\0")[:-1]))
            for name, authored, committed, message, files in entries
        ]

    def _ask(self, *arguments: str) -> str:
        if not self.root:
            return ""
        try:
            answer = run_git(Path(self.root), *_PLAIN, *arguments, patience=self.patience)
            return answer.decode(errors="replace")
        except subprocess.TimeoutExpired:
            raise UserError(
                f"git {arguments[0]} took too long in {self.root}. Try again."
            ) from None
        except (subprocess.CalledProcessError, OSError, ValueError):
            return ""
