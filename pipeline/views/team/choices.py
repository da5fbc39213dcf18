"""What the person chose to share. It is in the ledger, where no repository can change it."""

from collections.abc import Iterable, Iterator

from pipeline.archive import ledger, store
from pipeline.model.session import Session
from pipeline.privacy.erasures import names_of
from pipeline.privacy.scope import Scope, known_scopes
from pipeline.views.palace import segments
from pipeline.views.palace.segments import Segment
from pipeline.views.team import membership
from pipeline.views.team.membership import Team

PAGE = "sharing"


def shared_projects(team: Team) -> list[str]:
    """Their ids. The choice holds for one namespace, and is made anew for another team."""
    return list(ledger.read(PAGE).get("projects", {}).get(team.namespace, ()))


def set_shared(team: Team, project: str, is_shared: bool) -> None:
    with ledger.editing(PAGE) as entries:
        by_team = entries.setdefault("projects", {})
        by_team[team.namespace] = _set(by_team.get(team.namespace, []), project, is_shared)


def private_sessions() -> list[str]:
    """Their keys. No team gets these."""
    return list(ledger.read(PAGE).get("private", ()))


def set_private(key: str, is_private: bool) -> None:
    with ledger.editing(PAGE) as entries:
        entries["private"] = _set(entries.get("private", []), key, is_private)


class Shared:
    """The intake of the team's palace: shared projects, without what is kept private."""

    def __init__(self, team: Team, *, also: str = "") -> None:
        """`also` is a project to count as shared, for a preview."""
        chosen = {*shared_projects(team), also}
        scopes = known_scopes().items()
        self.wings = {name: membership.wing_of(scope) for name, scope in scopes if name in chosen}
        self.private = set(private_sessions())
        self.private_names = exchange_names(self.private)

    def wing_of(self, key: str, project: str, last_wing: str = "") -> str:
        return "" if key in self.private else self.wings.get(project, "")

    def cut(self, session: Session, first: int = 0) -> list[Segment]:
        if not self.wing_of(session.key, session.project):
            return []
        return segments.cut(self.as_sent(session), first=first, shared=True)

    def as_sent(self, session: Session) -> Session:
        """With a fork's copies of a private session marked, so that no segment holds them."""
        exchanges = (
            ref.exchange._replace(marks=("sensitive",))
            if ref.erasure_names & self.private_names
            else ref.exchange
            for ref in session.refs()
        )
        return session._replace(exchanges=tuple(exchanges)) if self.private_names else session


def as_shared(sessions: Iterable[Session], scope: Scope) -> Iterator[Session]:
    """Those that the team would get if this project were shared, as it would get them."""
    intake = Shared(membership.team_of(scope.settings), also=scope.project.id)
    return (intake.as_sent(session) for session in sessions if intake.cut(session))


def exchange_names(keys: Iterable[str]) -> frozenset[str]:
    """Those of these sessions' exchanges, which their copies in forks have too."""
    return names_of(ref for session in store.sessions(keys) for ref in session.refs())


def _set(members: list[str], member: str, is_in: bool) -> list[str]:
    return sorted({*members, member} if is_in else {*members} - {member})
