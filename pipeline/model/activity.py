"""Activity: what the assistant did in an exchange."""

from collections.abc import Callable
from typing import Literal, NamedTuple

ActionKind = Literal["command", "edit", "commit"]

Outcome = Literal[
    "ok",  # it may have errors all the same: a pipe hides the status of all but its last step
    "failed",
    "refused",  # by the person
    "unknown",  # the host does not say, or it is still running
]


class Action(NamedTuple):
    """A command, an edit, or a commit. A commit follows the command that made it."""

    kind: ActionKind
    text: str  # the command, the file, or the commit's subject
    outcome: Outcome = "ok"
    exit_code: int = 0
    errors: str = ""  # a few lines: all that is kept of a command's output
    folder: str = ""  # where a command ran; once archived, from the root of the repository
    parallel: bool = False  # sent before the result of the command before it came back
    hash: str = ""  # a commit's, as long as git printed it
    time: str = ""  # a commit's

    def as_text(self) -> str:
        """Such as `$ make  (failed, exit 2)`, with its error lines below it."""
        opening = {"command": "$", "edit": "edit", "commit": f"commit {self.hash}".rstrip()}
        details = (
            self.folder and f"in {self.folder}",
            {"ok": "", "unknown": "outcome unknown"}.get(self.outcome, self.outcome),
            f"exit {self.exit_code}" if self.exit_code else "",
        )
        remark = f"  ({', '.join(filter(None, details))})" if any(details) else ""
        text = f"{opening[self.kind]} {self.text}{remark}".replace("\n", "\n  ")
        return "\n".join((text, *(f"  ! {line}" for line in self.errors.splitlines())))

    def with_texts(self, change: Callable[[str], str]) -> "Action":
        """A copy with `change` applied to every text that is not empty."""
        kind, text, outcome, exit_code, errors, folder, parallel, commit, time = self
        return Action(  # `_replace` is three times as slow, and a chat has thousands of these
            kind,
            text and change(text),
            outcome,
            exit_code,
            errors and change(errors),
            folder and change(folder),
            parallel,
            commit and change(commit),
            time,
        )
