"""What a host's module provides. Hooks import these modules, so they must load quickly."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from pipeline.model.session import Session

Event = Literal["SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd"]


class Place(NamedTuple):
    """Where a host keeps transcripts. The folder need not exist."""

    folder: Path
    pattern: str  # a glob below it


class Setup(NamedTuple):
    """The files through which a host is told about us, for one workspace or for the user."""

    hook_file: Path
    hook_shape: Literal["copilot", "nested", "cursor"]
    server_files: tuple[Path, ...]  # JSON with comments, or TOML by its suffix
    server_key: str  # the key that holds the MCP servers
    timeouts: Mapping[Event, int]  # in the host's own unit, for each event that it should call
    advice: str = ""  # what the user still has to do, such as trusting the hooks


class Reader(Protocol):
    """A kind of file that holds chats."""

    NAME: str

    def recognises(self, head: bytes) -> bool:
        """Whether a file that starts with these bytes is of this kind."""

    def read(self, path: Path) -> Iterator[Session]:
        """The file's sessions, unscrubbed. Raises `UserError` if it cannot be read."""


class Host(Reader, Protocol):
    """An assistant."""

    LABEL: str
    EVENTS: Mapping[Event, str]  # each event that we use, as the host's hook file spells it
    INSTRUCTION_FILES: tuple[str, ...]  # those of a repository that it loads into every chat

    def places(self) -> Iterable[Place]: ...

    def is_present(self) -> bool:
        """Whether this person seems to use the host."""

    def setup(self, workspace: Path | None) -> Setup: ...

    def sent(self, payload: Mapping[str, Any]) -> bool:
        """Whether this host wrote a hook's payload, judged by it and by the environment."""

    def reply(self, event: Event, context: str, notice: str) -> dict[str, Any]:
        """A hook's output that gives `context` to the model and shows `notice` to the person."""

    def resume_command(self, session: Session) -> list[str]:
        """The command that opens this chat again; empty if there is none."""
