"""Counting transcripts into a report, in the same way for a real run and a dry one."""

from pathlib import Path

from pipeline import settings
from pipeline.errors import describe
from pipeline.steps.convert import Converted, Converter
from pipeline.steps.discover import Discovery
from pipeline.steps.job import Report, Skipped
from pipeline.steps.memo import Memo

ADVICE = "Name a transcript or its folder, or add it to `sources` in your settings."


def found(report: Report, discovery: Discovery) -> None:
    report.found = len(discovery.transcripts)
    for source in discovery.missing:
        reason = "It does not exist or cannot be read. Check the path."
        report.skipped.append(Skipped(str(source), reason))
    if discovery.looked_in and not (discovery.transcripts or discovery.missing):
        places = "".join(f"\n  {place}" for place in discovery.looked_in)
        report.notices.append(f"Found no transcripts. Looked in:{places}\n{ADVICE}")


def passed_over(report: Report, memo: Memo) -> None:
    """Count a transcript that did not have to be read."""
    report.sessions.update(memo.sessions)
    if memo.excluded and not memo.sessions:
        report.excluded += 1
    else:
        report.unchanged += 1


def convert(report: Report, converter: Converter, path: Path) -> tuple[list[Converted], bool]:
    """What became of a transcript's sessions, and whether all of it could be read."""
    converted: list[Converted] = []
    try:
        for each in converter.convert(path):
            converted.append(each)
            if each.outcome not in ("excluded", "elsewhere"):
                report.sessions.add(each.key)
            if each.outcome == "changed":
                report.changed.add(each.key)
    except Exception as error:
        if settings.load([str(path)]).excluded:
            report.excluded += 1
        else:
            report.skipped.append(Skipped(str(path), describe(error).rstrip(".") + "."))
        return converted, False
    finally:
        report.notices += converter.warnings
        converter.warnings.clear()
    outcomes = {each.outcome for each in converted}
    if "changed" in outcomes:
        report.converted += 1
    elif outcomes and "unchanged" not in outcomes:
        report.excluded += 1
    else:
        report.unchanged += 1
    return converted, True
