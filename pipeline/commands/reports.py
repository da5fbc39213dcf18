"""Running the tasks for a command, and printing what they did."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

from pipeline.base import terminal
from pipeline.ingest.job import Job, Report


class Run(NamedTuple):
    """What a command wants of the tasks, whether `palace-keeper` or `doit` runs them."""

    job: Job | None  # none if it has no use for them, as in a dry run
    finish: Callable[[Report], int]  # prints the result, and returns the exit status

    def carry_out(self) -> int:
        from pipeline import tasks

        return self.finish(tasks.run(self.job) if self.job else Report())


def report_fields(report: Report) -> dict[str, object]:
    return {
        "found": report.found,
        "converted": report.converted,
        "unchanged": report.unchanged,
        "excluded": report.excluded,
        "withheld": report.withheld,
        "skipped": [skipped._asdict() for skipped in report.skipped],
        "filed": report.filed,
        "errors": report.errors,
    }


def print_problems(report: Report) -> None:
    if report.scrubbed:
        terminal.warn("Changed scrub rules removed these. Rotate any that are real:")
        terminal.warn(removals(report.scrubbed))
    if report.withheld:
        terminal.warn(
            f"This version finds more in {terminal.counted(report.withheld, 'older exchange')}. "
            "That was left out, since it could hold a text that you erased. "
            "`palace-keeper reseed --reread` adds it."
        )
    skipped = (f"Skipped {path}: {reason}" for path, reason in report.skipped)
    for line in dict.fromkeys((*report.notices, *skipped, *report.errors)):
        terminal.warn(line)


def removals(sessions: Mapping[str, Counter[str]]) -> str:
    return "\n".join(f"  {key}: {kinds_listed(kinds)}" for key, kinds in sessions.items())


def kinds_listed(kinds: Counter[str]) -> str:
    return ", ".join(f"{kind} ({count})" for kind, count in sorted(kinds.items()))
