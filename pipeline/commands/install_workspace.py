"""examples:
  palace-keeper install-workspace --user          once, for all projects; no repository changes
  palace-keeper install-workspace                 this repository, in files that you can commit
  palace-keeper install-workspace --host copilot --dry-run

Everything of yours in the files stays as it is, and a second run changes nothing.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import get_args

from pipeline.base import terminal
from pipeline.base.errors import UserError
from pipeline.base.locks import lock
from pipeline.hosts import HOSTS
from pipeline.learnings import upkeep
from pipeline.workspace import choosing, installs, reporting
from pipeline.workspace.install import plan_install
from pipeline.workspace.plan import Plan
from pipeline.workspace.server_entries import PalaceAccess


def add_arguments(parser: ArgumentParser) -> None:
    choosing.add_arguments(parser)
    parser.add_argument(
        "--mempalace-server",
        choices=get_args(PalaceAccess),
        help="MemPalace's own MCP server, which shows every wing "
        "(default: read-only, but none with --user and in an isolated project)",
    )
    parser.add_argument(
        "--scripts", action="store_true", help="also write the four .bin/mempal_* launchers"
    )
    parser.add_argument(
        "--no-import", action="store_true", help="do not import past chats now; `reseed` does that"
    )
    parser.add_argument(
        "--no-allow",
        action="store_true",
        help="do not allow the reading tools in your own settings, and take that back",
    )
    parser.set_defaults(usage_error=parser.error)


def run(arguments: Namespace) -> int:
    if arguments.user and arguments.scripts:
        arguments.usage_error("--scripts writes into a repository, which --user never does.")
    workspace = None
    if not arguments.user:
        workspace = choosing.require_project_folder(choosing.workspace(arguments.workspace))
    hosts = choosing.named_hosts(arguments.host) or _likely_hosts(workspace)
    # Settings in the home folder for a host that was only guessed would make it seem present.
    own = [name for name in hosts if arguments.host or arguments.user or HOSTS[name].is_present()]

    def planned() -> Plan:
        return plan_install(
            workspace,
            hosts,
            palace_access=arguments.mempalace_server or "",
            with_scripts=arguments.scripts,
            allowed=None if arguments.no_allow else own,
        )

    if arguments.dry_run:
        reporting.show(plan := planned())
        return reporting.tell(plan)
    with lock("install"):
        plan = planned()
        reporting.list_changes(done := plan.carry_out())
    if workspace:
        with plan.going_on():
            upkeep.adopt(workspace)
    _sum_up(hosts, workspace, has_changed=bool(done), is_whole=not plan.problems)
    if not arguments.no_import:
        with plan.going_on():
            _import_history()
    return reporting.tell(plan)


def _likely_hosts(workspace: Path | None) -> list[str]:
    applying = {installs.USER, installs.place_of(workspace)}
    earlier = [host for host, places in installs.installed_hosts().items() if applying & {*places}]
    if hosts := choosing.named_hosts([*choosing.found_hosts(workspace), *earlier]):
        return hosts
    terminal.warn("No assistant was found, so the usual ones are set up. --host names others.")
    return choosing.named_hosts(choosing.GROUPS)


def _sum_up(hosts: list[str], workspace: Path | None, *, has_changed: bool, is_whole: bool) -> None:
    labels = ", ".join(HOSTS[name].LABEL for name in hosts)
    state = "Partly set up" if not is_whole else "Set up" if has_changed else "Already set up"
    print(f"{state} for {labels} in {workspace or 'all your projects'}.")
    if has_changed:
        for advice in filter(None, (HOSTS[name].setup(workspace).advice for name in hosts)):
            print(advice)
        print("It takes effect in the next chat. `palace-keeper doctor` tests it.")


def _import_history() -> None:
    from pipeline import tasks
    from pipeline.hook import queue
    from pipeline.ingest.job import Job

    report = tasks.run(Job(mine=False, projects=installs.captured_projects()))
    if report.found:
        for notice in report.notices:
            terminal.warn(notice)
        print(f"{terminal.counted(len(report.sessions), 'past session')} can be recalled now.")
    else:
        print("No past chats were found. `palace-keeper reseed` lists where it looks.")
    if report.skipped:
        skipped = terminal.counted(len(report.skipped), "file")
        print(f"Skipped {skipped}: `palace-keeper reseed` says why.")
    if report.sessions:
        queue.start_mining()
        print("MemPalace files them in the background; `palace-keeper status` shows how far it is.")
    if report.errors:
        raise UserError(" ".join(report.errors))
