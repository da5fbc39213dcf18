"""Printing what the tasks did, for the commands that run them."""

from collections import Counter
from collections.abc import Mapping

from pipeline.base import terminal
from pipeline.ingest.job import Report


def report_fields(report: Report) -> dict[str, object]:
    return {
        "found": report.found,
        "converted": report.converted,
        "unchanged": report.unchanged,
        "excluded": report.excluded,
        "skipped": [skipped._asdict() for skipped in report.skipped],
        "filed": report.filed,
        "errors": report.errors,
    }


def print_problems(report: Report) -> None:
    if report.scrubbed:
        terminal.warn("Changed scrub rules removed these. Rotate any that are real:")
        terminal.warn(removals(report.scrubbed))
    skipped = (f"Skipped {path}: {reason}" for path, reason in report.skipped)
    for line in dict.fromkeys((*report.notices, *skipped, *report.errors)):
        terminal.warn(line)


def removals(sessions: Mapping[str, Counter[str]]) -> str:
    return "\n".join(f"  {key}: {kinds_listed(kinds)}" for key, kinds in sessions.items())


def kinds_listed(kinds: Counter[str]) -> str:
    return ", ".join(f"{kind} ({count})" for kind, count in sorted(kinds.items()))
