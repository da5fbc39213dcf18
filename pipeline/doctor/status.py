"""The state of everything, gathered for the `status` command and the local page."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline import health, notices, tasks
from pipeline.base import folders, locks
from pipeline.base.errors import UserError
from pipeline.base.files import size_of
from pipeline.base.terminal import counted
from pipeline.base.text import read_users_text
from pipeline.health import Outcome, Unreadable
from pipeline.hook import queue
from pipeline.hosts import HOSTS
from pipeline.ingest.mirror import status as mirror_status
from pipeline.ingest.mirror.status import MirrorStatus
from pipeline.learnings import upkeep
from pipeline.memory import Memory
from pipeline.privacy import pauses, rules_in_force
from pipeline.privacy.names import names_of
from pipeline.privacy.scope import Scope, known_scopes, scope_even_if_broken
from pipeline.settings import Settings
from pipeline.views.palace import record, shelf
from pipeline.views.palace.program import Palace, own_palace
from pipeline.workspace.installs import installed_hosts

if TYPE_CHECKING:
    from pipeline.views.team.syncing import TeamStatus


@dataclass(frozen=True)
class HostStatus:
    host: str
    label: str
    present: bool
    installed: list[str]  # "user", or workspaces
    sessions: int
    last_chat: str  # the time of the newest archived exchange
    last_captured: str  # when a hook last led to a capture


@dataclass(frozen=True)
class BrokenSettings:
    project: str
    name: str
    error: str

    @property
    def message(self) -> str:
        return f"{self.name} has broken settings, and is not captured or recalled. {self.error}"


@dataclass(frozen=True)
class Status:
    sessions: int
    exchanges: int
    redactions: dict[str, int]
    hosts: list[HostStatus]
    paused: bool
    queued: int  # hook calls
    unimported: int  # transcripts
    unreadable: list[Unreadable]
    broken_settings: list[BrokenSettings]
    unfiled: int  # sessions
    unfiled_reason: str
    steps: list[Outcome]
    last_error: Outcome | None
    warnings: list[str]
    home: str
    palace: str
    disk_bytes: dict[str, int]
    team: "TeamStatus | None"
    mirror: MirrorStatus | None


def gather(folder: Path) -> Status:
    scope = scope_even_if_broken(folder)
    listed, installed, outcomes = (
        Memory(None, "person").listing(),
        installed_hosts(),
        health.outcomes(),
    )
    palace = own_palace(scope.settings)
    unfiled = len(record.unfiled(scope.settings))
    hosts = []
    for name, host in HOSTS.items():
        chats = [row.updated for row in listed if row.host == name]
        capture = outcomes.get(f"capture-{name}")
        facts = (host.is_present(), installed.get(name, []), len(chats), max(chats, default=""))
        hosts.append(HostStatus(name, host.LABEL, *facts, capture.succeeded if capture else ""))
    return Status(
        sessions=len(listed),
        exchanges=sum(row.exchanges for row in listed),
        redactions=dict(sum((Counter(row.redactions) for row in listed), Counter[str]())),
        hosts=hosts,
        paused=pauses.is_paused(),
        queued=queue.size(),
        unimported=_unimported(),
        unreadable=health.unreadable(),
        broken_settings=_broken_settings(scope),
        unfiled=unfiled,
        unfiled_reason=_why_unfiled(scope.settings, outcomes.get("mine")) if unfiled else "",
        steps=sorted(outcomes.values()),
        last_error=health.last_error(),
        warnings=[
            *(() if scope.broken else scope.settings.warnings),
            *_warnings(palace, bool(listed)),
            *upkeep.warnings(scope),
            *(notice.message for notice in notices.recent()),
        ],
        home=str(folders.home()),
        palace=str(palace.folder),
        disk_bytes={
            "archive": size_of(folders.archive()),
            "index": size_of(folders.derived()),
            "segments": size_of(folders.segments()),
            "palace": size_of(palace.folder),
        },
        team=_team(scope.settings),
        mirror=mirror_status.gather(),
    )


def _broken_settings(here: Scope) -> list[BrokenSettings]:
    scopes = known_scopes() | ({here.project.id: here} if here.broken else {})
    names = names_of(scopes)
    return [BrokenSettings(key, names[key], s.broken) for key, s in scopes.items() if s.broken]


def _unimported() -> int:
    try:
        return tasks.count_unimported()
    except UserError:  # broken settings, which are among the warnings
        return 0


def _team(settings: Settings) -> "TeamStatus | None":
    if not settings.team:
        return None
    from pipeline.views.team import membership, syncing

    return syncing.status_of(membership.team_of(settings))


def _why_unfiled(settings: Settings, last_mine: Outcome | None) -> str:
    if locks.is_held("palace"):
        return "Mining is under way."
    if last_mine and last_mine.error:
        return f"The last mine failed: {last_mine.error}"
    palace = own_palace(settings)
    if last_mine and palace.shelf.exists() and not record.load(palace).identity:
        return "The palace was wiped or moved. `palace-keeper reseed` fills it again."
    return (
        f"Chats are mined every {counted(settings.mine_every, 'message')}, when they end and when "
        "the next one starts. `palace-keeper reseed` does it now."
    )


def _warnings(palace: Palace, has_sessions: bool) -> list[str]:
    warnings = []
    if has_sessions and not rules_in_force.are_current():
        warnings.append("The scrub rules have changed. Run `palace-keeper scrub`.")
    if retired := len(shelf.tombstones(palace.shelf)):
        warnings.append(
            f"The palace still holds {counted(retired, 'segment')} that we erased or replaced. "
            "`palace-keeper reseed` deletes them."
        )
    if doubles := record.undecided_doubles(palace.settings):
        warnings.append(
            f"The palace has unscrubbed drawers of {counted(doubles, 'chat')} from before. "
            "Decide with `palace-keeper reseed --existing replace` or `--existing keep`."
        )
    if damaged := len(list(folders.damaged().glob("*"))):
        warnings.append(
            f"{counted(damaged, 'damaged file')} set aside in {folders.damaged()}. "
            "Delete what you do not need from there."
        )
    try:
        read_users_text(folders.identity())
    except UserError as error:
        warnings.append(str(error))
    except OSError:
        pass  # most people have none
    return warnings
