"""Only what changed is read, and only what is new is embedded. Stop it at any time with Ctrl-C:
the next run carries on. The exit status is 1 if a file was skipped or MemPalace failed.

examples:
  palace-keeper reseed                    every chat of every host
  palace-keeper reseed --dry-run          what that would do, project by project
  palace-keeper reseed ~/exports/chat.json
  palace-keeper reseed ~/Downloads/chatgpt-export.zip --into ~/work/shop
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from functools import partial

from pipeline import settings
from pipeline.base import terminal
from pipeline.base.errors import UserError
from pipeline.base.folders import user_path
from pipeline.base.terminal import counted
from pipeline.commands.reports import Run, print_problems, report_fields
from pipeline.ingest.job import Job, Report
from pipeline.memory import Memory
from pipeline.privacy import rereading
from pipeline.privacy.scope import known_scopes, project_named
from pipeline.views.palace import record


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="*", metavar="SOURCE", help="a file or folder to read, and no other")
    add("--into", metavar="PROJECT", help="the project of a SOURCE's chats that name no folder")
    add("--dry-run", action="store_true", help="say what would happen, and write nothing")
    add("--convert-only", action="store_true", help="do everything but mine")
    add("--extract", choices=("exchange", "general"), help="MemPalace's extraction mode")
    add("--rebuild", action="store_true", help="make the index and our drawers again")
    add(
        "--reread",
        action="store_true",
        help="add what old chats newly yield, after an erase",
    )
    add(
        "--existing",
        choices=("keep", "replace"),
        help="what to do with unscrubbed drawers that others filed for the same chats",
    )
    add("--json", action="store_true", help="print the counts as JSON")


def run(arguments: Namespace) -> int:
    return plan(arguments).carry_out()


def plan(arguments: Namespace) -> Run:
    job = Job(
        sources=tuple(user_path(source, named_in="SOURCE") for source in arguments.sources),
        folder=_folder_of(arguments.into) if arguments.into else "",
        mine=not arguments.convert_only,
        extract=arguments.extract,
        existing=arguments.existing,
        rebuild=arguments.rebuild,
        reread=arguments.reread,
        parallel=True,
    )
    if "" in arguments.sources:
        raise UserError("A SOURCE is empty. Name a file or a folder, or none to read every host's.")
    if arguments.into and not arguments.sources:
        raise UserError("--into is for the chats of a SOURCE. Name one.")
    if arguments.dry_run:
        return Run(None, lambda _: int(_preview(job, as_json=arguments.json).has_failed))
    return Run(job, partial(_sum_up, job, as_json=arguments.json))


def _folder_of(project: str) -> str:
    """A project is named by its folder, wing or remote."""
    if (folder := user_path(project, named_in="--into")).is_dir():
        return str(folder)
    scope = known_scopes().get(project_named(project))
    if not (scope and scope.project.root):
        raise UserError(f"--into: {project} has no folder on this computer. Name one that has.")
    return scope.project.root


def _sum_up(job: Job, report: Report, *, as_json: bool) -> int:
    if job.mine and (doubles := record.undecided_doubles(settings.load())):
        from pipeline.views.palace import foreign

        report.notices.append(
            f"{foreign.notice(doubles)} They were neither deleted nor filed again. Decide with "
            "`palace-keeper reseed --existing replace` or `--existing keep`."
        )
    if job.reread and report.changed and rereading.last_text_erasure():
        report.notices.append(
            "What was added to old chats may hold a text that you erased: we keep no copy of it "
            "to tell by. Run `palace-keeper erase --text` for it again."
        )
    print_problems(report)
    if as_json:
        terminal.print_json(report_fields(report))
    elif job.mine:
        print(
            _counts(report, "converted"), f"Filed {counted(report.filed, 'segment')} in MemPalace."
        )
    else:
        later = "`palace-keeper reseed` files them in MemPalace." if report.sessions else ""
        print(f"{_counts(report, 'converted')} {later}".rstrip())
    return int(report.has_failed)


def _preview(job: Job, *, as_json: bool) -> Report:
    from pipeline.ingest.tally import preview

    report, projects = preview(job)
    print_problems(report)
    if as_json:
        terminal.print_json(report_fields(report) | {"projects": list(map(asdict, projects))})
        return report
    for each in projects:
        news = (
            f"{counted(each.sessions, 'session')}, {counted(each.new_exchanges, 'new exchange')}, "
            f"{counted(each.redactions, 'secret')} to remove"
        )
        print(
            terminal.inert(
                f"{each.wing} ({each.project}): {news if each.sessions else 'no change'}"
            )
        )
    print(_counts(report, "to convert"))
    if job.mine:
        waiting = Memory(None, "person").keys() if job.rebuild else record.unfiled(settings.load())
        print(f"Would file {counted(len({*waiting, *report.changed}), 'session')} in MemPalace.")
    print("This was a dry run: nothing was written.")
    return report


def _counts(report: Report, verb: str) -> str:
    counts = {
        verb: report.converted,
        "unchanged": report.unchanged,
        "kept out": report.excluded,
        "skipped": len(report.skipped),
    }
    parts = ", ".join(f"{number:,} {what}" for what, number in counts.items() if number)
    return f"Found {counted(report.found, 'transcript')}{': ' if parts else ''}{parts}."
