"""Checks on what `install-workspace` recorded and on the launcher that it wrote."""

import os
from collections.abc import Iterator
from pathlib import Path

from pipeline.base import folders
from pipeline.base.errors import UserError
from pipeline.doctor.finding import Finding, fault, ok, warning
from pipeline.doctor.sites import sites
from pipeline.hosts import HOSTS
from pipeline.learnings.log import places
from pipeline.privacy.scope import scope_of
from pipeline.settings import Settings, layers
from pipeline.workspace import launcher, neighbours

INSTALL = "Run `palace-keeper install-workspace` here, or once with `--user` for all projects."


def hosts_are_set_up(workspace: Path) -> Iterator[Finding]:
    found = sites(workspace)
    here = {host for site in found if site.workspace in (None, workspace) for host in site.hosts}
    if neighbours.has_our_plugin(workspace):
        here.add("claude-code")
        yield ok("The Claude Code plugin is enabled.")
    for site in found:
        if site.folder.is_dir():
            labels = ", ".join(HOSTS[name].LABEL for name in site.hosts)
            yield ok(f"{labels}: set up in {site.workspace or 'all your projects'}.")
        else:
            fix = f'Run `palace-keeper uninstall-workspace --workspace "{site.workspace}"`.'
            yield warning(f"{site.workspace} was set up, and is gone.", fix)
    if not (found or here):
        yield fault("No assistant is set up, so no chat is captured.", INSTALL)
    elif not here:
        yield warning(f"Chats in {workspace} get no brief: nothing is set up for it.", INSTALL)
    elif others := [
        host.LABEL for name, host in HOSTS.items() if name not in here and host.is_present()
    ]:
        yield warning(f"Found, but not set up here: {', '.join(others)}.", INSTALL)


def launcher_leads_here(workspace: Path) -> Iterator[Finding]:
    if not (found := sites(workspace)):
        return
    noted, fix = launcher.noted(), found[0].reinstall
    if not (launcher.path().is_file() and "program" in noted):
        yield fault(f"{launcher.folder()} is missing or incomplete, so no hook runs.", fix)
    elif not os.path.isfile(noted["program"]):
        yield fault(f"The launcher starts {noted['program']}, which is gone.", fix)
    elif not launcher.serves_this_home():
        theirs = noted.get("PALACE_KEEPER_HOME")
        yield fault(f"Hooks keep their data in {theirs}, and this shell in {folders.home()}.", fix)
    elif not os.path.samefile(noted["program"], launcher.program()):
        yield warning(f"Hooks run another palace-keeper than this one: {noted['program']}.", fix)
    else:
        yield ok(f"It starts {noted['program']}.")
    settings = (layers.PREFIX + key.upper() for key in Settings._fields)
    for name in settings:
        if os.environ.get(name) and os.environ[name] != noted.get(name):
            key = name.removeprefix(layers.PREFIX).lower()
            advice = f"Set `{key}` in {folders.home() / 'config.yaml'} instead."
            yield warning(f"{name} is set in this shell, and an editor may not have it.", advice)


def log_has_a_place(workspace: Path) -> Iterator[Finding]:
    scope = scope_of(workspace)
    if scope.project.root and not scope.settings.excluded:
        try:
            places.required_log_path(scope)
        except UserError as error:
            yield warning(str(error))
