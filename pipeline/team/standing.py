"""How things stand with the team, worked out without the server."""

from dataclasses import dataclass
from pathlib import Path

from pipeline import folders, health, times
from pipeline.files import write_private
from pipeline.team import choices, sending
from pipeline.team.membership import Team
from pipeline.terminal import counted

STEP = "team"


@dataclass(frozen=True)
class Standing:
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


def of(team: Team) -> Standing:
    last = health.outcomes().get(STEP) or health.Outcome(STEP, "")
    return Standing(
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
