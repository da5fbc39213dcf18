"""Checking in with the server: setting it up, the model, and who we are."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from pipeline import folders
from pipeline.errors import UserError
from pipeline.files import make_private_folder
from pipeline.palace import model, record
from pipeline.palace.server import connect
from pipeline.scrub import scrub
from pipeline.team import installation, palaces
from pipeline.team.installation import Installation
from pipeline.team.membership import Team
from pipeline.team.tables import Member, Tables


def check_in(team: Team, tables: Tables) -> Installation:
    """Call this in our turn. If the server may lack what we filed, our record of that goes."""
    if not tables.are_set_up():
        _set_up(team, tables)
    with tables.locked():
        members, me = tables.members(), installation.read(team)
        on_server = members[me.name].ticket if me.name in members else ""
        if not me.name or me.was_copied(on_server):
            me, on_server = me.renamed(), ""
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
