"""The mirror as it was at the last run. The folder itself is not asked: a share may hang."""

from dataclasses import dataclass

from pipeline import health
from pipeline.base import times
from pipeline.ingest.mirror import marks, membership


@dataclass(frozen=True)
class ComputerStatus:
    name: str  # its subfolder's, which starts with its host name
    last_heard: str
    caught_up: bool  # it has carried out every erasure that this computer knows of

    @property
    def summary(self) -> str:
        heard = f"last heard from {times.ago(self.last_heard)}" if self.last_heard else "not heard"
        return f"{self.name}, {heard}{'' if self.caught_up else ', behind on erasures'}"


@dataclass(frozen=True)
class MirrorStatus:
    folder: str
    name: str  # this computer's; empty before it has written
    last_run: str  # the last that went well
    problem: str
    computers: list[ComputerStatus]  # the others

    @property
    def summary(self) -> str:
        state = f"up to date {times.ago(self.last_run)}" if self.last_run else "not written yet"
        return f"{self.folder}: {self.problem or state}"

    @property
    def lines(self) -> list[str]:
        return [self.summary, *(computer.summary for computer in self.computers)]


def gather() -> MirrorStatus | None:
    if not (folder := membership.folder()):
        return None
    outcome, erasures = health.outcomes().get("mirror"), marks.checksum()
    return MirrorStatus(
        str(folder),
        membership.installation().name,
        outcome.succeeded if outcome else "",
        membership.problem(),
        [
            ComputerStatus(each.name, each.heard, each.erasures == erasures)
            for each in membership.computers()
        ],
    )
