"""Bringing our drawers on the server in line with the archive and the person's choices."""

from collections.abc import Collection
from pathlib import PureWindowsPath

from pipeline.archive import store
from pipeline.errors import UserError
from pipeline.palace import backlog, record, shelf, turns
from pipeline.palace.miner import Miner
from pipeline.palace.process import PalaceError
from pipeline.palace.program import Palace
from pipeline.privacy import rules_in_force
from pipeline.privacy.erasures import handles
from pipeline.team import choices, connection, installation, joining, palaces
from pipeline.team.choices import Shared
from pipeline.team.membership import Team
from pipeline.team.tables import Tables

MODE = "exchange"


def send(team: Team, *, background: bool, urgent: bool) -> int:
    """Delete what must go, then file what is missing. Returns how many segments it filed."""
    with turns.turn(palaces.whole(team).lock, urgent=urgent), connection.connect(team) as server:
        tables = Tables(server, team)
        me = joining.check_in(team, tables)
        palace = palaces.own_part(team, me.name)
        if not record.load(palace).identity:
            _delete_strays(palace, tables)
        _delete_unwanted(palace, tables, waiting(team))
        for name in me.former:
            former = palaces.own_part(team, name)
            if _delete_unwanted(former, tables, shelf.by_session(former.shelf).keys()):
                tables.void_ticket(name)
        joining.check_model(tables.members().values())
    if waiting(team) and not rules_in_force.are_current():
        raise UserError("The scrub rules changed, so nothing is sent. Run `palace-keeper scrub`.")
    miner = Miner(palaces.opened(team, palace), background=background, urgent=urgent)
    try:
        miner.run(None, existing=None)
    except PalaceError as error:
        with connection.connect(team):  # if the server has gone, that is the better message
            raise connection.without_password(error, team) from None
    return miner.result.filed


def waiting(team: Team) -> list[str]:
    """The keys of the sessions that have something to be sent to the server, or deleted there."""
    palace, intake = _our_part(team), Shared(team)
    filed = record.load(palace).modes.get(MODE, {})
    on_shelf = shelf.by_session(palace.shelf)
    return [
        session.key
        for session in store.sessions(backlog.outdated(filed, store.stamps(), intake))
        if session.key in on_shelf or intake.wing_of(session.key, session.project)
    ]


def undeleted(team: Team) -> int:
    """How many segments are erased or replaced here, and still on the server."""
    parts = (palaces.own_part(team, name) for name in installation.read(team).names)
    return sum(len(shelf.tombstones(part.shelf)) for part in parts)


def set_private(team: Team, key: str, is_private: bool) -> None:
    """Its forks are cut again, since they hold copies of its exchanges."""
    choices.set_private(key, is_private)
    copies = frozenset[str]().union(*map(handles, store.sessions([key])))
    forks = {each.key for each in store.sessions() if handles(each) & copies}
    with turns.turn(palaces.whole(team).lock, urgent=True):
        record.reopen(_our_part(team), forks)


def _our_part(team: Team) -> Palace:
    return palaces.own_part(team, installation.read(team).name or "team-unnamed")


def _delete_unwanted(palace: Palace, tables: Tables, keys: Collection[str]) -> bool:
    """Retire what these sessions no longer share, and delete all that is retired, if any is."""
    intake, on_shelf = palace.intake(), shelf.by_session(palace.shelf)
    # Without its session, nothing can tell whether a segment is still shared.
    for key in on_shelf.keys() - store.stamps(on_shelf).keys():
        shelf.retire(on_shelf[key], wanted={})
    if changed := on_shelf.keys() & keys:
        record.reopen(palace, changed)  # else one that is shared anew could pass for filed
    for session in store.sessions(changed):
        folder = palace.shelf / MODE / intake.wing_of(session.key, session.project, "")
        shelf.retire(on_shelf[session.key], {folder / s.name: s for s in intake.cut(session, 0)})
    if not (tombstones := shelf.tombstones(palace.shelf)):
        return False
    gone = {_place(str(path).removesuffix(shelf.GONE)) for path in tombstones}
    tables.delete(palace.name, [s for s in tables.sources_of(palace.name) if _place(s) in gone])
    for tombstone in tombstones:
        tombstone.unlink()
    return True


def _delete_strays(palace: Palace, tables: Tables) -> None:
    """Our drawers with no segment: brought back by a backup, or filed before our folder moved."""
    paths = [path for each in shelf.by_session(palace.shelf).values() for path in each]
    sources = {str(path).removesuffix(shelf.HELD) for path in paths}
    tables.delete(palace.name, {*tables.sources_of(palace.name)} - sources)


def _place(source: str) -> tuple[str, ...]:
    """A segment's wing and name, which stay the same when the data folder moves."""
    return PureWindowsPath(source).parts[-2:]
