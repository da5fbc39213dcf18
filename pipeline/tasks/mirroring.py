"""The actions of the mirror's two tasks. A folder that is away is news, and fails no run."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from pipeline import health
from pipeline.base import times
from pipeline.base.errors import describe
from pipeline.base.terminal import counted
from pipeline.erase import elsewhere
from pipeline.ingest.job import Report
from pipeline.ingest.mirror import membership
from pipeline.ingest.mirror.visit import visiting

PATIENCE = timedelta(days=7)


def receive(folder: Path, report: Report) -> None:
    with _noting(report), visiting(folder) as visit:
        try:
            report.received |= visit.receive()
        finally:
            report.received |= elsewhere.carry_out()
            report.sessions |= report.received
        report.mirror_problems += visit.problems


def send(folder: Path, report: Report) -> None:
    """Only after a `receive` that went through: our subfolder may have what is lost here."""
    if not report.mirror_failure:
        with _noting(report), visiting(folder) as visit:
            report.sent += visit.send()
            report.mirror_problems += visit.problems
    problems = list(dict.fromkeys(report.mirror_problems))
    more = f" The same may go for {counted(len(problems) - 1, 'more file')}." * (len(problems) > 1)
    summary = report.mirror_failure or "".join(problems[:1]) + more
    with suppress(OSError):
        membership.note(problem=summary and health.scrubbed(summary))
    if not summary:
        health.record_success("mirror")
        return
    report.notices.append(summary)
    if (report.mirror_failure and folder.is_dir()) or _is_overdue():
        health.record_failure("mirror", summary)


def _is_overdue() -> bool:
    """Each new chat hears of a failure. A stick that is out, or a file on its way, is none yet."""
    last = health.outcomes().get("mirror")
    since = last.succeeded if last else ""
    return not since or times.parse(times.now()) - times.parse(since) > PATIENCE


def forget(folder: Path, name: str) -> int:
    """Returns how many sessions were taken over."""
    with visiting(folder) as visit:
        return visit.forget(visit.computer_named(name))


@contextmanager
def _noting(report: Report) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        report.mirror_failure = f"The mirror is behind. {describe(error)}"
