"""Reading from the palace."""

from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from pipeline.base import times
from pipeline.base.text import encodable
from pipeline.scrub import scrub
from pipeline.settings import Settings
from pipeline.views.palace import model, segments
from pipeline.views.palace.client import PAGE, PalaceError, connect
from pipeline.views.palace.program import Palace, own_palace
from pipeline.views.palace.record import has_drawers

LONGEST_QUERY = 200  # MemPalace rewrites a longer one


class Drawer(NamedTuple):
    text: str  # unscrubbed, unless we filed it
    wing: str
    source: str
    similarity: float
    time: str  # when it was filed, unless its name or MemPalace knows better
    session: str  # our key, or empty for a drawer that we did not file
    exchanges: range  # the positions in its segment


def search(query: str, settings: Settings, *, wing: str | None, limit: int) -> list[Drawer]:
    palace = own_palace(settings)
    return search_in(palace, query, wing=wing, limit=limit) if has_drawers(palace) else []


def search_in(palace: Palace, query: str, *, wing: str | None, limit: int) -> list[Drawer]:
    if model.is_missing():
        raise PalaceError("The embedding model is missing. `palace-keeper reseed` fetches it.")
    query = scrub(encodable(query))[:LONGEST_QUERY]
    with connect(palace, timeout=palace.settings.search_timeout) as server:
        hits = server.call("search", query=query, wing=wing, limit=limit)["results"]
    return [_drawer(hit["text"], hit) for hit in hits]


def latest(settings: Settings, *, wing: str | None, limit: int) -> list[Drawer]:
    """The drawers that were filed last, newest first."""
    palace = own_palace(settings)
    if not has_drawers(palace):
        return []
    with connect(palace, timeout=settings.search_timeout) as server:
        total = server.call("list_drawers", wing=wing, limit=1)["total"]
        page = server.call("list_drawers", wing=wing, limit=PAGE, offset=max(total - PAGE, 0))
        listed = sorted(page["drawers"], key=lambda each: each["metadata"].get("filed_at", ""))
        ids = [each["drawer_id"] for each in reversed(listed)][:limit]
        found = server.call("get_drawers", drawer_ids=ids)["results"] if ids else []
    return [_drawer(each["content"], each["metadata"]) for each in found if "content" in each]


def _drawer(text: str, facts: dict[str, Any]) -> Drawer:
    source = facts.get("source_path") or facts.get("source_file") or ""
    session, exchanges = segments.parse_name(PureWindowsPath(source).name) or ("", range(0))
    time = segments.time_in(source) or times.normalise(
        facts.get("authored_at") or facts.get("filed_at")
    )
    similarity = facts.get("similarity") or 0.0
    return Drawer(text, facts.get("wing", ""), source, similarity, time, session, exchanges)
