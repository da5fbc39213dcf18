"""The assistants that we know. Hooks import this table, so each host loads its reader late."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pipeline.hosts import claude_code, cline, codex, copilot_cli, cursor, gemini, pi, qwen, vscode
from pipeline.hosts.host import DatabaseHost, FileHost, Host, Reader
from pipeline.hosts.opencode import KILO, OPENCODE
from pipeline.hosts.quirks import Quirks
from pipeline.model.session import Session

READER_VERSION = 3  # raise it when a reader is mended: every transcript is then read again

_FILE_HOSTS: tuple[FileHost, ...] = (
    claude_code,
    copilot_cli,
    vscode,
    codex,
    gemini,
    cursor,
    cline,
    pi,
    qwen,
)
DATABASE_HOSTS: tuple[DatabaseHost, ...] = (OPENCODE, KILO)  # a fork comes after its original

HOSTS: dict[str, Host] = {host.NAME: host for host in (*_FILE_HOSTS, *DATABASE_HOSTS)}
_NO_QUIRKS = Quirks()


def readers() -> tuple[Reader, ...]:
    """The hosts, and the formats that no host writes."""
    from pipeline.hosts import archived, text, web

    lookalikes_first = sorted(_FILE_HOSTS, key=lambda host: not quirks_of(host.NAME).is_lookalike)
    return (archived, web, *lookalikes_first, text)


def read_transcript(path: Path) -> Iterator[Session]:
    """A file's sessions, unscrubbed. Its format is told from its content.

    Raises `UserError` with the reason, and without the path, if the file cannot be read. If only
    a part of it cannot, the sessions come first and the error after them.
    """
    from pipeline.model.turns import finished

    return (session for session in map(finished, read_turns(path)) if session.exchanges)


def read_turns(path: Path) -> Iterator[Session]:
    """The same sessions, with turns in place of exchanges: see `model.turns`."""
    from pipeline.hosts.reading.transcripts import read_with

    # A VS Code transcript that has lost its start looks like the CLI's. Only its place tells.
    first = (vscode,) if vscode.storage.storage_of(path) else ()
    return read_with((*first, *readers()), path)


def sender_of(payload: Mapping[str, Any]) -> Host | None:
    """The host that wrote a hook's payload. Hosts run each other's hooks, so only this can tell."""
    # A later host's payload is an earlier one's with marks of its own, so it is asked first.
    return next((host for host in reversed(HOSTS.values()) if host.sent(payload)), None)


def quirks_of(host: str) -> Quirks:
    return getattr(HOSTS.get(host), "QUIRKS", _NO_QUIRKS)


_SIDE_STAMPS = [stamp for host in HOSTS if (stamp := quirks_of(host).side_stamp)]


def reading_of(file: str) -> str:
    """All but a transcript's own bytes that its reading depends on."""
    return f"{READER_VERSION} {[stamp(file) for stamp in _SIDE_STAMPS]}"
