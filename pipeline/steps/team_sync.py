"""One visit to the team's server: delete, send, and fetch the lines for the next brief."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from pipeline.errors import UserError, describe
from pipeline.palace import model
from pipeline.recall import teammates
from pipeline.scope import known_scopes, scope_of
from pipeline.settings import Settings
from pipeline.team import sending, standing
from pipeline.team.connection import Unreachable
from pipeline.team.membership import team_of


class Synced(NamedTuple):
    filed: int = 0  # segments
    outage: str = ""  # what to tell a person who is waiting
    error: str = ""


def sync(
    settings: Settings,
    folders: Iterable[str] = (),
    *,
    background: bool = False,
    urgent: bool = False,
    fetch: bool = True,
) -> Synced:
    """Lines are fetched for the archive's projects, and for those of these folders."""
    team, scopes = team_of(settings), list(known_scopes().values())
    for folder in folders:
        with suppress(UserError):  # that folder's own hooks say what is wrong with its settings
            scopes.append(scope_of(folder))
    try:
        teammates.scrub_prepared(team, scopes)
        if not (fetch or sending.waiting(team) or sending.undeleted(team)):
            return Synced()
        filed = sending.send(team, background=background, urgent=urgent)
        if fetch:
            teammates.prepare(team, scopes)
            model.provide(settings.model_dir)  # someone who only reads has never mined
    except Unreachable as error:
        standing.record_outage()
        backlog = standing.of(team).backlog
        later = f" That leaves {backlog}, which a later chat takes care of." if backlog else ""
        return Synced(outage=f"{error}{later}")
    except Exception as error:
        standing.record_visit(describe(error))
        return Synced(error=describe(error))
    standing.record_visit()
    return Synced(filed)
