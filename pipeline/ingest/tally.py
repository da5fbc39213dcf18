"""Counting transcripts into a report, in the same way for a real run and for a preview."""

from dataclasses import dataclass
from pathlib import Path

from pipeline import settings
from pipeline.base.errors import describe
from pipeline.ingest.bookmarks import Bookmark
from pipeline.ingest.convert import Converted, Converter
from pipeline.ingest.discover import Discovery, discover
from pipeline.ingest.job import Job, Report, Skipped
from pipeline.ingest.memo import Memo

ADVICE = "Name a transcript or its folder, or add it to `sources` in your settings."


def found(report: Report, discovery: Discovery) -> None:
    report.found = len(discovery.files)
    for source in discovery.missing:
        reason = "It does not exist or cannot be read. Check the path."
        report.skipped.append(Skipped(str(source), reason))
    if discovery.looked_in and not (discovery.files or discovery.missing):
        places = "".join(f"\n  {place}" for place in discovery.looked_in)
        report.notices.append(f"Found no transcripts. Looked in:{places}\n{ADVICE}")


def passed_over(report: Report, memo: Memo) -> None:
    """Count a transcript that did not have to be read."""
    report.sessions.update(memo.sessions)
    report.withheld += memo.withheld
    if memo.excluded and not memo.sessions:
        report.excluded += 1
    else:
        report.unchanged += 1


def convert(
    report: Report, converter: Converter, path: Path, bookmark: Bookmark | None = None
) -> tuple[list[Converted], bool]:
    """What became of a transcript's sessions, and whether all of it could be read."""
    converted: list[Converted] = []
    try:
        for each in converter.convert(path, bookmark):
            converted.append(each)
            report.withheld += each.withheld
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


@dataclass
class ProjectPreview:
    project: str
    wing: str
    sessions: int = 0  # new or changed
    new_exchanges: int = 0
    redactions: int = 0


def preview(job: Job) -> tuple[Report, list[ProjectPreview]]:
    report, converter = Report(), Converter(job.folder, dry_run=True, reread=job.reread)
    discovery = discover(job.sources, settings.load())
    found(report, discovery)
    fullest: dict[str, Converted] = {}
    for path in discovery.transcripts:
        for each in convert(report, converter, path)[0]:
            if each.project:
                copies = (fullest.get(each.key, each), each)
                fullest[each.key] = max(copies, key=lambda copy: len(copy.new_ids))
    projects: dict[str, ProjectPreview] = {}
    for each in fullest.values():
        project = projects.setdefault(each.project, ProjectPreview(each.project, each.wing))
        if each.key in report.changed:
            project.sessions += 1
            project.new_exchanges += len(each.new_ids)
            project.redactions += each.redactions
    return report, sorted(projects.values(), key=lambda project: project.wing)
