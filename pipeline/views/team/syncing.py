"""A visit to the team's server, and how things stand with the team between visits."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pipeline import health
from pipeline.base import folders, times
from pipeline.base.errors import UserError, describe
from pipeline.base.files import write_private
from pipeline.base.terminal import counted
from pipeline.privacy.scope import known_scopes, scope_of
from pipeline.settings import Settings
from pipeline.views.palace import model
from pipeline.views.team import choices, sending, teammates
from pipeline.views.team.connection import Unreachable
from pipeline.views.team.membership import Team, team_of

STEP = "team"


@dataclass(frozen=True)
class TeamStatus:
    namespace: str
    author: str
    shared: list[str]  # ids of projects
    private: list[str]  # keys of sessions
    waiting: int  # sessions to send or withdraw
    undeleted: int  # segments
    last_reached: str
    unreachable_since: str
    error: str

    @property
    def backlog(self) -> str:
        amounts = (
            f"{counted(self.waiting, 'session')} waiting" if self.waiting else "",
            f"{counted(self.undeleted, 'segment')} to delete there" if self.undeleted else "",
        )
        return ", ".join(filter(None, amounts))

    @property
    def summary(self) -> str:
        facts = f"{self.namespace}, {counted(len(self.shared), 'project')} shared"
        trouble = self.error
        if self.unreachable_since:
            since = times.ago(self.unreachable_since)
            trouble = f"The server stopped answering {since}. This catches up by itself."
        return f"{facts}, {self.backlog or 'nothing waiting'}. {trouble}".rstrip()


def status_of(team: Team) -> TeamStatus:
    last = health.outcomes().get(STEP) or health.Outcome(STEP, "")
    return TeamStatus(
        namespace=team.namespace,
        author=team.author,
        shared=choices.shared_projects(team),
        private=choices.private_sessions(),
        waiting=len(sending.waiting(team)),
        undeleted=sending.undeleted(team),
        last_reached=last.succeeded,
        unreachable_since=_unreachable_since(),
        error=last.error,
    )


def record_outage() -> None:
    """Not as a failure, which every new chat would be told of."""
    if not _unreachable_since():
        write_private(_outage_file(), times.now(), durable=False)


def record_visit(error: str = "") -> None:
    _outage_file().unlink(missing_ok=True)
    health.record_failure(STEP, error) if error else health.record_success(STEP)


def _unreachable_since() -> str:
    try:
        return times.normalise(_outage_file().read_text(errors="replace"))
    except FileNotFoundError:
        return ""


def _outage_file() -> Path:
    return folders.run() / "team-outage"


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
        record_outage()
        backlog = status_of(team).backlog
        later = f" That leaves {backlog}, which a later chat takes care of." if backlog else ""
        return Synced(outage=f"{error}{later}")
    except Exception as error:
        record_visit(describe(error))
        return Synced(error=describe(error))
    record_visit()
    return Synced(filed)
