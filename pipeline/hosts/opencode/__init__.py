"""opencode, 1.x and 2.x. One plugin serves both, and one database holds the chats of both."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.hosts import dialect
from pipeline.hosts.host import Event, Instructions, Place, Setup
from pipeline.hosts.opencode import family
from pipeline.model.session import Session

if TYPE_CHECKING:
    from pipeline.hosts.reading.databases import Chats, Database

NAME = "opencode"
LABEL = "opencode"
EVENTS = family.EVENTS
CONTEXT_LIMITS = dialect.UNLIMITED_CONTEXT


def places() -> list[Place]:
    return family.places(NAME)


def is_present() -> bool:
    return family.is_present(NAME)


def setup(workspace: Path | None) -> Setup:
    return family.setup(NAME, workspace, "https://opencode.ai/config.json")


def instructions(root: Path) -> Instructions:
    return Instructions(("AGENTS.md",))


def sent(payload: Mapping[str, Any]) -> bool:
    return dialect.plugin_of(payload) == NAME


def reply(event: Event, context: str, notice: str) -> dict[str, Any]:
    return dialect.nested_reply(event, context, notice)


def resume_command(session: Session) -> list[str]:
    return ["opencode", "--session", session.id]


def chats_in(database: "Database") -> "Chats | None":
    from pipeline.hosts.opencode.reader import Reader

    return Reader.of(NAME, database)
