"""Checking in with the server, and bringing our drawers there in line with the person's choices."""

import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path, PureWindowsPath

from pipeline.archive import store
from pipeline.base import folders
from pipeline.base.errors import UserError
from pipeline.base.files import make_private_folder
from pipeline.model.installation import Installation
from pipeline.privacy import rules_in_force
from pipeline.privacy.erasures import names_of
from pipeline.scrub import scrub
from pipeline.views.palace import model, record, shelf, writer
from pipeline.views.palace.client import PalaceError, connect
from pipeline.views.palace.miner import Miner
from pipeline.views.palace.program import Palace
from pipeline.views.team import choices, connection, installation, palaces
from pipeline.views.team.choices import Shared
from pipeline.views.team.membership import Team
from pipeline.views.team.tables import Member, Tables

MODE = "exchange"


def send(team: Team, *, background: bool, urgent: bool) -> int:
    """Delete what must go, then file what is missing. Returns how many segments it filed."""
    with writer.turn(palaces.whole(team).lock, urgent=urgent), connection.connect(team) as server:
        tables = Tables(server, team)
        me = check_in(team, tables)
        palace = palaces.own_part(team, me.name)
        if not record.load(palace).identity:
            _delete_strays(palace, tables)
        _delete_unwanted(palace, tables, waiting(team))
        for name in me.former:
            former = palaces.own_part(team, name)
            if _delete_unwanted(former, tables, shelf.by_session(former.shelf).keys()):
                tables.void_ticket(name)
        check_model(tables.members().values())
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
        for session in store.sessions(record.outdated(filed, store.stamps(), intake))
        if session.key in on_shelf or intake.wing_of(session.key, session.project)
    ]


def undeleted(team: Team) -> int:
    """How many segments are erased or replaced here, and still on the server."""
    parts = (palaces.own_part(team, name) for name in installation.read(team).names)
    return sum(len(shelf.tombstones(part.shelf)) for part in parts)


def set_private(team: Team, key: str, is_private: bool) -> None:
    """Its forks are cut again, since they hold copies of its exchanges."""
    choices.set_private(key, is_private)
    copies = choices.exchange_names([key])
    forks = {each.key for each in store.sessions() if names_of(each.refs()) & copies}
    with writer.turn(palaces.whole(team).lock, urgent=True):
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


def check_in(team: Team, tables: Tables) -> Installation:
    """Call this in our turn. If the server may lack what we filed, our record of that goes."""
    if not tables.are_set_up():
        _set_up(team, tables)
    with tables.locked():
        members, me = tables.members(), installation.read(team)
        on_server = members[me.name].ticket if me.name in members else ""
        if not me.name or me.was_copied(on_server):
            me, on_server = installation.renamed(me), ""
        if me.was_forgotten(on_server):
            record.discard(palaces.own_part(team, me.name))
        me = me.offering(on_server)
        installation.save(team, me)
        # Someone with another model is no member, but can still delete what they filed.
        team_model = next((each.model for each in members.values()), palaces.model())
        if team_model == palaces.model() or me.name in members:
            tables.enrol(Member(me.name, scrub(team.author), team_model, me.offered))
    installation.save(team, me._replace(ticket=me.offered))
    return me


def check_model(members: Iterable[Member]) -> None:
    if others := {member.model for member in members} - {palaces.model()}:
        raise UserError(
            f"The team embeds with {scrub(min(others))[:100]} and you with {palaces.model()}, so "
            "nothing is sent or searched. Choose the team's `embedding_model` in MemPalace."
        )


def _set_up(team: Team, tables: Tables) -> None:
    if not tables.extension():
        tables.add_extension()
    model.provide(team.settings.model_dir)
    with tables.locked():
        if not tables.has(tables.drawers):
            _have_mempalace_make_its_table(team)
        if not tables.are_set_up():
            tables.set_up()


def _have_mempalace_make_its_table(team: Team) -> None:
    """It does so at its first drawer, when it knows the length of the model's vectors."""
    with tempfile.TemporaryDirectory(dir=make_private_folder(folders.run())) as scratch:
        palace = palaces.opened(team, palaces.whole(team, Path(scratch, "palace")), exists=False)
        with connect(palace, timeout=team.settings.mine_timeout, read_only=False) as server:
            first = server.call("add_drawer", wing="setup", room="setup", content="setting up")
            server.delete([first["drawer_id"]])
