"""A dialogue: it is told a chat's events in the order in which they happened, and makes turns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import NamedTuple

from pipeline.base import times
from pipeline.base.errors import UserError
from pipeline.hosts.reading import commands, tools
from pipeline.hosts.reading.wrappers import without_injected
from pipeline.model.activity import Action, Outcome
from pipeline.model.session import Exchange, Mark, Note, NoteKind, Session
from pipeline.model.turns import BY_HOST, DISCARDED, ORIGINAL, RECOVERED, TIMES

_LEARNING_TOOL = "extract_and_save_learnings"
_MUCH_CONTENT = 1000  # characters in one record


@dataclass
class Draft:
    """A turn that is still being read."""

    start: Exchange
    needs_answer: bool = False
    prose: list[str] = field(default_factory=list)
    narrated: int = 0  # how much of the prose came before the last tool call
    files: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    marks: set[Mark] = field(default_factory=set)
    actions: list[list[Action]] = field(default_factory=list)  # those of each call
    folders: set[str] = field(default_factory=set)  # where the chat was meanwhile
    latest: object = None  # the time of the last prose, as the host wrote it
    prose_times: list[object] = field(default_factory=list)
    ended: object = None  # the time of the last prose or tool call

    def disown(self) -> None:
        """The prompt is not the person's, or has a record of its own further on."""
        self.marks = self.marks - {RECOVERED} | {BY_HOST}
        self.notes = [note for note in self.notes if note.kind != "typed"]

    def finished(self) -> Exchange:
        moments = (*self.prose_times[: self.narrated], self.ended)
        timing = [Note(TIMES, " ".join(map(times.normalise, moments)))] if self.ended else []
        return self.start._replace(
            narration=tuple(self.prose[: self.narrated]),
            closing="\n\n".join(self.prose[self.narrated :]),
            files=tuple(dict.fromkeys(self.files)),
            notes=(*dict.fromkeys(self.notes), *timing),
            marks=tuple(sorted(self.marks)),
            activity=tuple(self._activity()),
        )

    def _activity(self) -> Iterator[Action]:
        for action, repeats in groupby(chain.from_iterable(self.actions)):
            yield from [action] if action.kind == "edit" else repeats


class _Call(NamedTuple):
    """What a tool call added to an exchange, on the assumption that it would succeed."""

    draft: Draft
    files: list[str]
    commits: list[Note]
    command: str
    opens_pull_request: bool
    actions: list[Action]  # its place in the draft, which its result fills anew
    is_parallel: bool


class Dialogue:
    """A reader sets `time`, `branch` and `folder` as it goes, and tells what was said and done.

    A reader that is mended also tells what it used to get wrong, so that the archive can be
    corrected: with `host_turn`, `discard` and `recovered`.
    """

    def __init__(self) -> None:
        self.time: object = None  # as the host wrote it
        self.branch = ""
        self.folder = ""  # where the chat is, and commands run
        self.is_scripted = False  # whether a program gives the prompts, as under `-p`
        self.original = ""  # the key of the session that the host copied these turns from
        self.awaited: set[str] = set()  # the calls whose result the reader must not skip
        self.called: set[str] = set()  # the ids of all calls
        self._drafts: list[Draft] = []
        self._ids: set[str] = set()
        self._calls: dict[str, _Call] = {}
        self._last_command = ""  # its call's id
        self._unreadable = 0

    def ask(
        self,
        prompt: str,
        exchange_id: str = "",
        *,
        needs_answer: bool = False,
        recovered: bool = False,
    ) -> Draft | None:
        """The person spoke. A bare command `needs_answer`: without one it is not worth keeping."""
        if not without_injected(prompt).strip():
            return None
        draft = self.begin(prompt, exchange_id)
        draft.needs_answer = needs_answer
        if recovered:
            draft.marks.add(RECOVERED)
        return draft

    def begin(self, prompt: str = "", exchange_id: str = "") -> Draft:
        """Start an exchange, even if nothing was typed."""
        prompt = without_injected(prompt)
        self.withdraw_command()
        unique_id = "" if exchange_id in self._ids else exchange_id
        self._ids.add(exchange_id)
        start = Exchange(prompt, time=times.normalise(self.time), id=unique_id, branch=self.branch)
        self._drafts.append(draft := Draft(start, folders={self.folder}))
        if self.is_scripted:
            draft.marks.add("scripted")
        if self.original:
            draft.notes.append(Note(ORIGINAL, self.original))
        return draft

    def host_turn(self, text: str, exchange_id: str = "") -> None:
        """The host or another agent spoke in the person's name. The exchange before goes on."""
        if draft := self.ask(text, exchange_id):
            draft.disown()

    def discard(self, text: str) -> None:
        """This was once stored in the current exchange: as its prompt, prose, file or commit."""
        if text and self._drafts:
            self._drafts[-1].notes.append(Note(DISCARDED, without_injected(text)))

    def withdraw_command(self) -> None:
        """The host itself dealt with the last bare command, if there was one."""
        if self._drafts and self._drafts[-1].needs_answer:
            self._drafts.pop()

    def choose(self, answers: Iterable[tuple[str, str]], exchange_id: str = "") -> None:
        """The person answered the assistant's questions."""
        if answered := [(question, answer) for question, answer in answers if answer.strip()]:
            self.ask("\n".join(answer for _, answer in answered), exchange_id)
            for question, answer in answered:
                self.note("choice", f"{' '.join(question.split())}\n{answer}")

    def say(self, prose: str) -> None:
        if prose and (prose := without_injected(prose)).strip():
            draft = self._current()
            draft.prose.append(prose)
            draft.prose_times.append(self.time)
            draft.latest = draft.ended = self.time
            draft.marks -= {"interrupted", "compacted"}

    def call(self, tool: str = "", arguments: object = None, call_id: str = "") -> None:
        """The assistant used a tool, so its prose up to here was narration."""
        draft = self._current()
        draft.narrated, draft.ended = len(draft.prose), self.time
        self.called.add(call_id)
        if not (tool or arguments):
            return
        given = tools.as_arguments(arguments)
        if tool.endswith(_LEARNING_TOOL):
            draft.marks.add("learned")
        command = tools.shell_command(given)
        files = tools.edited_files(tool, given)
        commits = [Note("commit", subject) for subject in tools.commit_subjects(command)]
        opens_pull_request = tools.opens_pull_request(tool, command)
        draft.files += files
        draft.notes += commits
        actions = [Action("edit", file) for file in files]
        is_parallel = self._last_command in self._calls
        if is_command := bool(command.strip()) and tools.is_shell(tool):
            folder = tools.working_folder(given, self.folder)
            subjects = [each.text for each in commits]
            made = commands.commits(command, "", subjects, self.time) if subjects else []
            actions = [Action("command", commands.shortened(command), "unknown", folder=folder)]
            actions += [commit._replace(outcome="unknown") for commit in made]
            self._last_command = call_id
        draft.actions.append(actions)
        if call_id and (actions or commits or opens_pull_request):
            self._calls[call_id] = _Call(
                draft, files, commits, command, opens_pull_request, actions, is_parallel
            )
        if call_id and (is_command or commits or opens_pull_request):
            self.awaited.add(call_id)

    def result(
        self,
        call_id: str,
        output: str,
        *,
        failed: bool = False,
        exit_code: int = 0,
        refused: bool = False,
        unknown: bool = False,
    ) -> None:
        """What came of a call: an edit or a commit that failed is taken back.

        Where the host does not say how it went, only git's own words make a commit.
        """
        if not (call := self.leave(call_id)):
            return
        failed = failed or refused or exit_code != 0
        if call.opens_pull_request and (address := tools.pull_request_in(output)):
            call.draft.notes.append(Note("pull-request", address))
        for path in call.files if failed else ():
            call.draft.files.remove(path)
            call.draft.notes.append(Note(DISCARDED, path))
        subjects, doubtful = [], []
        for commit in call.commits:
            if tools.was_committed(commit.text, call.command, output, failed=failed or unknown):
                subjects.append(commit.text)
                continue
            call.draft.notes.remove(commit)
            if unknown and tools.was_committed(commit.text, call.command, output, failed=False):
                doubtful += [each for each in call.actions[1:] if each.text == commit.text]
            else:
                call.draft.notes.append(Note(DISCARDED, commit.text))
        if call.actions and call.actions[0].kind == "command":
            text, folder = call.actions[0].text, call.actions[0].folder
            outcome: Outcome = "refused" if refused else "failed" if failed else "ok"
            outcome = "unknown" if unknown else outcome
            errors = "" if refused else commands.error_lines(call.command, output, failed=failed)
            call.actions[:] = [
                Action("command", text, outcome, exit_code, errors, folder, call.is_parallel),
                *commands.commits(call.command, output, subjects, self.time),
                *doubtful,
            ]
        elif failed:
            call.actions.clear()
        elif unknown:
            call.actions[:] = [action._replace(outcome="unknown") for action in call.actions]

    def leave(self, call_id: str) -> _Call | None:
        """Stop waiting for a call's result, as when it runs on in the background."""
        self.awaited.discard(call_id)
        return self._calls.pop(call_id, None)

    def stop_waiting(self) -> None:
        """The person has spoken again, so no result that is still missing is likely to come."""
        self.awaited.clear()
        self._last_command = ""

    def is_open(self, call_id: str) -> bool:
        """Whether this call's result could change what is noted."""
        return call_id in self._calls

    def call_running(self, command: str) -> str:
        """The id of the open call with this command, for a host that does not name it."""
        return next((key for key, call in self._calls.items() if call.command == command), "")

    def edit(self, path: str) -> None:
        if path:
            self._current().files.append(path)
            self._current().actions.append([Action("edit", path)])

    def visit(self, folder: str) -> None:
        """The assistant worked in this folder, without moving there."""
        self._current().folders.add(folder)

    def note(self, kind: NoteKind, text: str) -> None:
        # An empty `typed` note says that all of the prompt was pasted.
        if (text := without_injected(text)).strip() or kind == "typed":
            self._current().notes.append(Note(kind, text))

    def compact(self, summary: str) -> None:
        """The host summed up the chat. Until the assistant goes on, that is its latest word."""
        self.note("summary", summary)
        if summary and self._drafts:
            self._drafts[-1].marks.add("compacted")

    def interrupt(self) -> None:
        if self._drafts:
            self._drafts[-1].marks.add("interrupted")

    def cannot_read(self, record: object) -> None:
        """This looks like a turn, but not like one that the reader knows."""
        if self._unreadable < 2:
            self._unreadable += 2 if len(str(record)) > _MUCH_CONTENT else 1

    def is_empty(self) -> bool:
        return not any(draft.start.prompt or draft.prose for draft in self._drafts)

    def session(self, host: str, session_id: str) -> Session:
        if self._unreadable >= 2 and self.is_empty():
            raise UserError(
                f"it looks like a {host} chat, but none of its messages could be read. "
                "The format may have changed: upgrade palace-keeper, or report it"
            )
        self.withdraw_command()
        drafts = [d for d in self._drafts if d.start.prompt or d.prose or d.notes]
        spoken = [draft.start.time for draft in drafts]
        spoken += [times.normalise(draft.latest) for draft in drafts]
        known = sorted(filter(None, spoken)) or [""]
        exchanges = tuple(draft.finished() for draft in drafts)
        visits = tuple((d.start.time, each) for d in drafts for each in sorted(d.folders) if each)
        return Session(
            host, session_id, exchanges, started=known[0], updated=known[-1], visits=visits
        )

    def _current(self) -> Draft:
        if not self._drafts:
            self.begin()
        self._drafts[-1].needs_answer = False
        self._drafts[-1].folders.add(self.folder)
        return self._drafts[-1]
