"""What hosts and the mirror hold of an erase's target, and the archive lacks. Nothing is saved."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from pipeline import settings
from pipeline.archive import store
from pipeline.base import times
from pipeline.base.errors import describe
from pipeline.hosts.reading.databases import last_written
from pipeline.ingest.convert import Converter
from pipeline.ingest.discover import discover
from pipeline.ingest.job import Skipped
from pipeline.ingest.mirror import membership
from pipeline.ingest.mirror.visit import Visit
from pipeline.model.session import Session
from pipeline.privacy.targets import Target


@dataclass
class Unimported:
    sessions: dict[str, Session] = field(default_factory=dict)  # as an import would leave them
    transcripts: list[Path] = field(default_factory=list)  # that they are in
    unreadable: list[Skipped] = field(default_factory=list)

    def add(self, session: Session) -> None:
        copies = (session, self.sessions.get(session.key, session))
        self.sessions[session.key] = max(copies, key=lambda copy: len(copy.exchanges))

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not settings.load([str(path)]).excluded:
                self.unreadable.append(Skipped(str(path), describe(error).rstrip(".") + "."))


def look_for(target: Target) -> Unimported:
    found, converter = Unimported(), Converter(dry_run=True)
    if target.sessions or target.activity:
        return found  # whatever comes of it later is barred, by its id or its time
    paths = written_since(target.span.since if target.span else "")
    for path in (*paths, *store.conflict_copies()):
        with found.reading(path):
            for session in converter.preview(path, target.may_touch):
                found.add(session)
                found.transcripts += [path] if found.transcripts[-1:] != [path] else []
    if folder := membership.folder():
        with found.reading(folder):
            visit = Visit(folder)
            for session in visit.preview(target.may_touch):
                found.add(session)
            found.unreadable += (Skipped(str(folder), problem) for problem in visit.problems[:1])
    return found


def written_since(time: str) -> Iterator[Path]:
    """The transcripts that may have changed since then."""
    for path in discover((), settings.load()).transcripts:
        with suppress(OSError):
            if times.normalise(1000 * last_written(path)) >= time:
                yield path
