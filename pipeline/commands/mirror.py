"""Run it on each of your computers, with a folder that they share: by a sync tool, as a network
drive or on a stick. On a new computer it restores everything. From then on, `reseed` and each
capture keep it up. Without FOLDER, it catches up now.

examples:
  palace-keeper mirror ~/Dropbox/palace-keeper
  palace-keeper mirror --forget old-laptop
  palace-keeper mirror --stop
"""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from functools import partial
from pathlib import Path

from pipeline import health, tasks
from pipeline.base import folders, terminal
from pipeline.base.errors import UserError
from pipeline.base.files import make_private_folder
from pipeline.base.git import find_repository
from pipeline.base.terminal import counted
from pipeline.commands.reports import Run, print_problems
from pipeline.ingest.job import Job, Report
from pipeline.ingest.mirror import membership, status
from pipeline.views.palace.view import may_have_drawers


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", metavar="FOLDER", help="the folder that your computers share")
    add("--forget", metavar="COMPUTER", help="take over a retired one's chats, and remove its part")
    add("--stop", action="store_true", help="use the folder no more, and leave it as it is")
    add("--yes", action="store_true", help="do not ask")
    add("--json", action="store_true", help="print the counts and the computers as JSON")


def run(arguments: Namespace) -> int:
    return plan(arguments).carry_out()


def plan(arguments: Namespace) -> Run:
    if arguments.stop:
        if arguments.folder or arguments.forget:
            raise UserError("--stop goes alone.")
        return Run(None, lambda _: _stop())
    if arguments.folder == "":
        raise UserError("FOLDER is empty. Name the folder that your computers share.")
    if arguments.folder:
        _choose(folders.user_path(arguments.folder, named_in="FOLDER"), arguments.yes)
    if not (folder := membership.folder()):
        raise UserError("No mirror is set. Name its folder: `palace-keeper mirror FOLDER`.")
    job = Job(whole_archive=False, archived=frozenset(), mine=False)
    return Run(job, partial(_finish, folder, arguments))


def _choose(folder: Path, is_sure: bool) -> None:
    real, before = Path(os.path.realpath(folder)), membership.folder()
    if real.is_relative_to(os.path.realpath(folders.home())):
        raise UserError(f"{folder} is inside the data folder, so it is no backup. Choose another.")
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder.")
    if folder == before and not folder.parent.is_dir():
        return  # its drive is away, which the run reports
    if folder != before and not is_sure and (repository := find_repository(real)):
        risk = f"{folder} is inside the git work tree {repository.root}: chats could be committed."
        if not terminal.confirm(f"{risk} Use it?"):
            raise UserError(f"{risk} Choose another folder, or add --yes.")
    make_private_folder(folder)
    if folder != before:
        _confirm_old_erasures(folder, is_sure)
        membership.set_folder(folder)
        terminal.warn(
            f"{folder} will hold your chats and learnings: scrubbed, but unencrypted. Whoever can "
            "read it can read them."
        )
        if before:
            terminal.warn(_left_behind(before))


def _confirm_old_erasures(folder: Path, is_sure: bool) -> None:
    """Someone who once started afresh with `erase --everything` did not mean the other computer."""
    from pipeline.ingest.mirror.visit import Visit

    if chats := Visit(folder).chats_at_stake():
        terminal.warn(
            "What was erased by time or by project on one computer is erased on all. That now "
            f"takes from {counted(chats, 'more chat')}, for good."
        )
        if terminal.can_ask() and not (is_sure or terminal.confirm("Go ahead?")):
            raise UserError("No mirror was set. `palace-keeper export` can save those chats first.")


def _stop() -> int:
    if folder := membership.folder():
        membership.set_folder(None)
        health.clear("mirror")
    print(terminal.inert(f"Stopped. {_left_behind(folder)}") if folder else "No mirror is set.")
    return 0


def _left_behind(folder: Path) -> str:
    return (
        f"{folder / membership.installation().name} stays as it is, and no later erase reaches it. "
        "Remove it with `palace-keeper mirror --forget` on another computer, or delete it."
    )


def _finish(folder: Path, arguments: Namespace, report: Report) -> int:
    if report.received and may_have_drawers():
        report += tasks.clean_up(Job(), ())  # deletes the drawers of what was erased elsewhere
    print_problems(report)
    if arguments.forget is not None and not report.mirror_failure:
        from pipeline.tasks import mirroring

        report.sent += mirroring.forget(folder, arguments.forget)
        terminal.warn(f"Forgot {arguments.forget}. This computer now sends its chats.")
    state = status.gather()
    if arguments.json and state:
        terminal.print_json({"received": len(report.received), "sent": report.sent} | asdict(state))
    elif state and not report.mirror_failure:
        later = " `palace-keeper reseed` brings MemPalace up to date." * bool(report.received)
        received = counted(len(report.received), "session")
        print(f"Received {received}, and sent {report.sent:,}.{later}")
        others = [f"  {computer.summary}" for computer in state.computers]
        print(terminal.inert("\n".join(others)) or "No other computer has written there yet.")
    return int(bool(report.has_failed or report.mirror_failure))
