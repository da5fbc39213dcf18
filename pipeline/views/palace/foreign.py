"""Drawers that others filed for our chats: MemPalace's own hooks, or a hand-made set-up."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePath
from typing import Literal

from pipeline.archive import store
from pipeline.base import terminal
from pipeline.views.palace import record, segments
from pipeline.views.palace.client import Server, connect
from pipeline.views.palace.program import Palace
from pipeline.views.palace.record import Record, has_drawers

UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"

Existing = Literal["keep", "replace"] | None  # what the person wants done with them


def session_ids(palace: Palace) -> list[str]:
    if not has_drawers(palace):
        return []
    with connect(palace, timeout=palace.settings.mine_timeout) as server:
        return sorted(_drawers_by_session(server))


def settle(
    palace: Palace, known: Record, unfiled: Iterable[str], choice: Existing, *, may_ask: bool
) -> None:
    """Leave to their drawers what those hold of these sessions, unless they are to be replaced."""
    theirs = set(known.foreign_ids)
    for session in store.sessions(unfiled):
        if theirs & {session.id, *session.aliases}:
            known.left_to_others.setdefault(session.key, len(session.exchanges))
    is_undecided = known.left_to_others and not (choice or known.keeps_foreign)
    if is_undecided and may_ask and terminal.can_ask():
        terminal.warn(notice(len(known.left_to_others)))
        choice = "replace" if terminal.confirm("Replace them with scrubbed ones?") else "keep"
    if choice == "replace":
        _replace(palace, known)
    known.keeps_foreign |= choice == "keep"
    record.save(palace, known)


def notice(sessions: int) -> str:
    chats = terminal.counted(sessions, "chat")
    return (
        f"The palace already holds {chats} of yours, filed by MemPalace's own "
        "hooks or by hand. Those drawers are unscrubbed, so they may hold secrets."
    )


def _replace(palace: Palace, known: Record) -> None:
    """Delete their drawers, and put the sessions back in the backlog."""
    doubled = store.sessions(known.left_to_others)
    ids = {each for session in doubled for each in (session.id, *session.aliases)}
    with connect(palace, timeout=palace.settings.mine_timeout, read_only=False) as server:
        found = _drawers_by_session(server)
        server.delete([drawer for session_id in ids for drawer in found.get(session_id, ())])
    for filed in known.modes.values():
        for key in known.left_to_others:
            filed.pop(key, None)
    known.foreign_ids, known.left_to_others = sorted(set(known.foreign_ids) - ids), {}


def _drawers_by_session(server: Server) -> dict[str, list[str]]:
    """Both name a source after the session's id."""
    found = defaultdict(list)
    for drawer in server.drawers():
        facts = drawer["metadata"]
        name = facts.get("source_file") or ""
        if name and facts.get("ingest_mode") != "projects" and not segments.parse_name(name):
            uuid = re.search(UUID, name)
            found[uuid[0] if uuid else PurePath(name).stem].append(drawer["drawer_id"])
    return found
