"""examples:
  palace-keeper uninstall-workspace                 this repository
  palace-keeper uninstall-workspace --user          what `install-workspace --user` wrote
  palace-keeper uninstall-workspace --all           every install on this machine

Only our own entries are removed. To remove the memories too, see `palace-keeper erase`.
"""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from pipeline import settings
from pipeline.base import folders
from pipeline.base.errors import UserError
from pipeline.base.locks import lock
from pipeline.learnings import upkeep
from pipeline.views.palace.program import own_palace
from pipeline.workspace import choosing, installs, neighbours, reporting
from pipeline.workspace.plan import Plan
from pipeline.workspace.uninstall import plan_uninstall


def add_arguments(parser: ArgumentParser) -> None:
    choosing.add_arguments(parser)
    parser.add_argument("--all", action="store_true", help="every workspace, and --user")


def run(arguments: Namespace) -> int:
    workspaces, hosts = _workspaces(arguments), choosing.named_hosts(arguments.host)
    if arguments.dry_run:
        reporting.show(plan := plan_uninstall(workspaces, hosts))
        return reporting.tell(plan)
    with lock("install"):
        plan = plan_uninstall(workspaces, hosts)
        for workspace in workspaces:
            if workspace and str(workspace) not in plan.places:
                upkeep.release(workspace)
        reporting.list_changes(done := plan.carry_out())
    if not (done or plan.problems):
        print("There was nothing of palace-keeper's to remove here.")
    _say_what_remains(plan)
    return reporting.tell(plan)


def _workspaces(arguments: Namespace) -> list[Path | None]:
    recorded = installs.read().places
    if arguments.all:
        return [installs.workspace_of(place) for place in dict.fromkeys([*recorded, installs.USER])]
    if arguments.user:
        return [None]
    workspace = choosing.workspace(arguments.workspace)
    return [workspace if str(workspace) in recorded else choosing.require_project_folder(workspace)]


def _say_what_remains(plan: Plan) -> None:
    for place, install in plan.places.items():
        where = "all your projects (--user)" if place == installs.USER else place
        print(f"Still set up for {', '.join(install.hosts)} in {where}.")
    if neighbours.has_our_plugin(choosing.workspace(None)):
        print("The Claude Code plugin is still on: `claude plugin uninstall palace-keeper`.")
    places = [folders.home()]
    with suppress(UserError):  # broken settings must not stand in the way of leaving
        places.append(own_palace(settings.load()).folder)
    listed = " and ".join(map(str, places))
    print(f"Your memories remain in {listed}. `palace-keeper erase` removes them.")
