"""What a host's module provides. Hooks import these modules, so they must load quickly."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from pipeline.model.session import Session

if TYPE_CHECKING:
    from pipeline.hosts.reading.databases import Chats, Database

Event = Literal["SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd"]


class Place(NamedTuple):
    """Where a host keeps transcripts. The folder need not exist."""

    folder: Path
    pattern: str  # a glob below it


class Allowing(NamedTuple):
    """Where a host is told to call one tool without asking: always a file in the home folder."""

    file: Path
    address: tuple[str, ...] = ()  # of the list of rules in that JSON file
    prefix: str = ""  # a rule is this and a tool's name
    template: str = ""  # or the file is all ours, from this one in configs/templates


class Setup(NamedTuple):
    """The files through which a host is told about us, for one workspace or for the user."""

    hook_file: Path
    hook_shape: Literal["copilot", "nested", "cursor", "plugin"]
    server_files: tuple[Path, ...]  # JSON with comments, or TOML by its suffix
    server_key: str  # the key that holds the MCP servers
    timeouts: Mapping[Event, int]  # in the host's own unit, for each event that it should call
    advice: str = ""  # what the user still has to do, such as trusting the hooks
    # The top-level TOML setting without which it does not wait for a server, and our value.
    server_wait: tuple[str, int] | None = None
    trusts_by_position: bool = False  # so a hook that moves in its file must be reviewed again
    hook_shell: str = ""  # the shell that a hook must name, if its own cannot run our command
    plugin: str = ""  # for the shape "plugin", its template in configs/templates/plugins
    # A server's entry in its own form, from the usual `command` and `args`.
    server_entry: Callable[[dict[str, Any]], dict[str, Any]] = lambda it: {"type": "stdio", **it}
    server_preamble: Mapping[str, object] = {}  # what it would add to a new file of servers itself
    skill_folder: Path | None = None
    allowing: Allowing | None = None  # none if it does not ask, or has no rule for one tool


class Instructions(NamedTuple):
    """How a host loads a repository's instruction files. Names are relative to the root."""

    files: tuple[str, ...]  # those that it loads into every chat
    import_pattern: str = ""  # matches an import that it follows; the group is the path
    import_file: str = ""  # where we import the log, while that is among `files`
    import_limit: str = ""  # the folder that no import may lead out of, if not the root


class Reader(Protocol):
    """A kind of file that holds chats."""

    NAME: str

    def recognises(self, head: bytes) -> bool:
        """Whether a file that starts with these bytes is of this kind."""

    def read(self, path: Path) -> Iterator[Session]:
        """The file's sessions, unscrubbed. Raises `UserError` if it cannot be read."""


class Host(Protocol):
    """An assistant."""

    NAME: str
    LABEL: str
    EVENTS: Mapping[Event, str]  # each event that we use, as the host's hook file spells it
    # Each event at which it takes context, with the most UTF-8 bytes that it passes on whole.
    CONTEXT_LIMITS: Mapping[Event, float]

    def places(self) -> Iterable[Place]: ...

    def is_present(self) -> bool:
        """Whether this person seems to use the host."""

    def setup(self, workspace: Path | None) -> Setup: ...

    def instructions(self, root: Path) -> Instructions: ...

    def sent(self, payload: Mapping[str, Any]) -> bool:
        """Whether this host wrote a hook's payload, judged by it and by the environment."""

    def reply(self, event: Event, context: str, notice: str) -> dict[str, Any]:
        """A hook's output that gives `context` to the model and shows `notice` to the person."""

    def resume_command(self, session: Session) -> list[str]:
        """The command that opens this chat again; empty if there is none."""


class FileHost(Host, Reader, Protocol):
    """An assistant that writes a file for each chat."""


class DatabaseHost(Host, Protocol):
    """An assistant that keeps all its chats in one SQLite file."""

    def chats_in(self, database: "Database") -> "Chats | None":
        """None if the database is not of its kind."""
