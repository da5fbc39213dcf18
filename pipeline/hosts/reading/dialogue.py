"""Turning a chat's events, in the order in which they happened, into exchanges."""

from dataclasses import dataclass, field

from pipeline import times
from pipeline.errors import UserError
from pipeline.hosts.reading import tools
from pipeline.hosts.reading.wrappers import without_injected
from pipeline.session import Exchange, Mark, Note, NoteKind, Session

_LEARNING_TOOL = "extract_and_save_learnings"


@dataclass
class _Draft:
    start: Exchange
    needs_answer: bool = False
    prose: list[str] = field(default_factory=list)
    narrated: int = 0  # how much of the prose came before the last tool call
    files: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    marks: set[Mark] = field(default_factory=set)
    latest: object = None  # the time of the last prose, as the host wrote it

    def finished(self) -> Exchange:
        return self.start._replace(
            narration=tuple(self.prose[: self.narrated]),
            closing="\n\n".join(self.prose[self.narrated :]),
            files=tuple(dict.fromkeys(self.files)),
            notes=tuple(dict.fromkeys(self.notes)),
            marks=tuple(sorted(self.marks)),
        )


class Dialogue:
    """A reader sets `time` and `branch` as it goes, and tells what was said and done."""

    def __init__(self) -> None:
        self.time: object = None
        self.branch = ""
        self._drafts: list[_Draft] = []
        self._ids: set[str] = set()

    def ask(self, prompt: str, exchange_id: str = "", *, needs_answer: bool = False) -> None:
        """The person spoke. A bare command `needs_answer`: without one it is not worth keeping."""
        if (prompt := without_injected(prompt)).strip():
            self.begin(prompt, exchange_id).needs_answer = needs_answer

    def begin(self, prompt: str = "", exchange_id: str = "") -> _Draft:
        """Start an exchange, even though nothing was typed."""
        self.withdraw_command()
        unique_id = "" if exchange_id in self._ids else exchange_id
        self._ids.add(exchange_id)
        start = Exchange(prompt, time=times.normalise(self.time), id=unique_id, branch=self.branch)
        self._drafts.append(_Draft(start))
        return self._drafts[-1]

    def withdraw_command(self) -> None:
        """The host itself dealt with the last bare command, if there was one."""
        if self._drafts and self._drafts[-1].needs_answer:
            self._drafts.pop()

    def choose(self, answers: list[tuple[str, str]], exchange_id: str = "") -> None:
        """The person answered the assistant's questions."""
        if answered := [(question, answer) for question, answer in answers if answer.strip()]:
            self.ask("\n".join(answer for _, answer in answered), exchange_id)
            for question, answer in answered:
                self.note("choice", f"{' '.join(question.split())}\n{answer}")

    def say(self, prose: str) -> None:
        if (prose := without_injected(prose)).strip():
            draft = self._current()
            draft.prose.append(prose)
            draft.latest = self.time
            draft.marks.discard("interrupted")

    def call(self, tool: str = "", arguments: object = None) -> None:
        """The assistant used a tool, so its prose up to here was narration."""
        draft, given = self._current(), tools.as_arguments(arguments)
        draft.narrated = len(draft.prose)
        draft.files += tools.edited_files(tool, given)
        for subject in tools.commit_subjects(tools.shell_command(given)):
            self.note("commit", subject)
        if tool.endswith(_LEARNING_TOOL):
            draft.marks.add("learned")

    def edit(self, path: str) -> None:
        self.call("edit", {"path": path})

    def note(self, kind: NoteKind, text: str) -> None:
        if (text := without_injected(text)).strip():
            self._current().notes.append(Note(kind, text))

    def interrupt(self) -> None:
        if self._drafts:
            self._drafts[-1].marks.add("interrupted")

    def session(self, host: str, session_id: str) -> Session:
        self.withdraw_command()
        drafts = [d for d in self._drafts if d.start.prompt or d.prose or d.notes]
        spoken = [draft.start.time for draft in drafts]
        spoken += [times.normalise(draft.latest) for draft in drafts]
        known = sorted(filter(None, spoken)) or [""]
        exchanges = tuple(draft.finished() for draft in drafts)
        return Session(host, session_id, exchanges, started=known[0], updated=known[-1])

    def _current(self) -> _Draft:
        draft = self._drafts[-1] if self._drafts else self.begin()
        draft.needs_answer = False
        return draft


def format_changed(label: str) -> UserError:
    return UserError(
        f"it looks like a chat of {label}, but no message in it could be read. "
        "The format may have changed: upgrade palace-keeper, or report it"
    )
