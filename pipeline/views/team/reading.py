"""What teammates filed. Anyone with access may have written it, so callers scrub it."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import PureWindowsPath
from typing import NamedTuple

from pipeline.archive import store
from pipeline.model.installation import Installation
from pipeline.privacy.erasures import is_erased
from pipeline.views.palace import segments
from pipeline.views.palace.client import PalaceError
from pipeline.views.palace.search import Drawer, search_in
from pipeline.views.team import connection, installation, palaces, sending
from pipeline.views.team.membership import Team
from pipeline.views.team.tables import Member, Tables

DRAWERS = 100  # the most that MemPalace returns; our own are among them
LATEST_DRAWERS = 400
UNKNOWN = "a teammate"


class Memory(NamedTuple):
    """A drawer, or a whole segment."""

    author: str
    drawer: Drawer


def search(team: Team, query: str, wing: str | None) -> list[Memory]:
    with connection.connect(team) as server:
        tables = Tables(server, team)
        members, wings = (tables.members(), tables.wings()) if tables.are_set_up() else ({}, set())
    if not (wing in wings if wing else wings):
        return []
    sending.check_model(members.values())
    try:
        found = search_in(
            palaces.opened(team, palaces.whole(team)), query, wing=wing, limit=DRAWERS
        )
    except PalaceError as error:
        raise connection.without_password(error, team) from None
    return _of_others(found, members, installation.read(team))


def latest(team: Team, wings: Iterable[str]) -> dict[str, list[Memory]]:
    """In each of these wings that the server has, the latest segments, newest first."""
    me = installation.read(team)
    with connection.connect(team) as server:
        tables = Tables(server, team)
        members = tables.members()
        rows = {
            wing: tables.latest(wing, without=me.name, limit=LATEST_DRAWERS)
            for wing in tables.wings().intersection(wings)
        }
    return {wing: _of_others(_joined(wing, rows[wing]), members, me) for wing in rows}


def _joined(wing: str, rows: list[tuple[str, int, str]]) -> list[Drawer]:
    parts = defaultdict(list)
    for source, position, text in rows:
        parts[source].append((str(position).zfill(9), text))
    found = []
    for source, texts in parts.items():
        # A drawer either starts an exchange, or goes on where the last one was cut.
        text = "".join(f"\n{part}" if part[:1] == ">" else part for _, part in sorted(texts))
        key, positions = segments.parse_name(PureWindowsPath(source).name) or ("", range(0))
        found.append(Drawer(text, wing, source, 0, segments.time_in(source), key, positions))
    return found


def _of_others(drawers: list[Drawer], members: dict[str, Member], me: Installation) -> list[Memory]:
    memories = []
    for drawer in drawers:
        owner, key = installation.name_in(drawer.source), drawer.session
        is_inherited = owner in me.former and (store.stamps([key]) or is_erased(key))
        if not (owner == me.name != "" or is_inherited or drawer.text.startswith("[registry] ")):
            author = members[owner].author if owner in members else UNKNOWN
            text = segments.without_origin(drawer.text)
            memories.append(Memory(author, drawer._replace(text=text)))
    return memories
