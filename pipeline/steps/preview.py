"""What a reseed would do, project by project. It writes nothing."""

from dataclasses import dataclass

from pipeline import settings
from pipeline.steps import tally
from pipeline.steps.convert import Converted, Converter
from pipeline.steps.discover import discover
from pipeline.steps.job import Job, Report


@dataclass
class ProjectPreview:
    project: str
    wing: str
    sessions: int = 0  # new or changed
    new_exchanges: int = 0
    redactions: int = 0


def preview(job: Job) -> tuple[Report, list[ProjectPreview]]:
    report, converter = Report(), Converter(job.folder, dry_run=True)
    discovery = discover(job.sources, settings.load())
    tally.found(report, discovery)
    fullest: dict[str, Converted] = {}
    for path in discovery.transcripts:
        for each in tally.convert(report, converter, path)[0]:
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
