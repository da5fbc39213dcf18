"""Drawers that others filed for our chats: MemPalace's own hooks, or a hand-made set-up."""

import re
from collections import defaultdict
from pathlib import PurePath

from pipeline.palace import segments
from pipeline.palace.program import Palace
from pipeline.palace.record import has_drawers
from pipeline.palace.server import Server, connect
from pipeline.terminal import counted

UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def session_ids(palace: Palace) -> list[str]:
    if not has_drawers(palace):
        return []
    with connect(palace, timeout=palace.settings.mine_timeout) as server:
        return sorted(_drawers_by_session(server))


def delete(palace: Palace, ids: set[str]) -> None:
    with connect(palace, timeout=palace.settings.mine_timeout, read_only=False) as server:
        found = _drawers_by_session(server)
        server.delete([drawer for session_id in ids for drawer in found.get(session_id, ())])


def notice(sessions: int) -> str:
    return (
        f"The palace already holds {counted(sessions, 'chat')} of yours, filed by MemPalace's own "
        "hooks or by hand. Those drawers are unscrubbed, so they may hold secrets."
    )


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
