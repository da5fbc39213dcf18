"""Planning an install, for one workspace or (with None in its place) for the user."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import cast

from pipeline.hosts import HOSTS
from pipeline.hosts.host import Setup
from pipeline.learnings.log import places, template
from pipeline.privacy.scope import Scope, scope_of
from pipeline.workspace import (
    allowing,
    cautions,
    hook_entries,
    installs,
    launcher,
    plugins,
    scripts,
    server_entries,
    skills,
    targets,
)
from pipeline.workspace.installs import Install
from pipeline.workspace.json_config import JsonConfig
from pipeline.workspace.plan import Plan
from pipeline.workspace.server_entries import PalaceAccess


def plan_install(
    workspace: Path | None,
    hosts: Sequence[str],
    *,
    palace_access: str = "",
    with_scripts: bool = False,
    allowed: Sequence[str] | None = (),
) -> Plan:
    """`allowed` are the hosts that may read without asking. None takes that back for `hosts`."""
    plan, place = Plan(), installs.place_of(workspace)
    scope = scope_of(workspace) if workspace else None
    earlier = plan.places.get(place, Install())
    asked = palace_access or earlier.palace_access
    all_hosts = [name for name in HOSTS if name in (*earlier.hosts, *hosts)]
    hook_files = targets.hook_files(all_hosts, workspace)
    server_files = targets.server_files(all_hosts, workspace)
    plan.places[place] = Install(
        all_hosts,
        asked,
        {**earlier.hook_files, **{str(path): file.shape for path, file in hook_files.items()}},
        {
            **earlier.server_files,
            **{str(path): each.server_key for path, each in server_files.items()},
        },
    )
    for path, content in launcher.files().items():  # first, so that no hook is ever without it
        plan.put(path, content, mode=0o700)
    for path in targets.hook_files(hosts, workspace):
        _add_hooks(plan, path, hook_files[path], server_files.get(path))
    access = cast(PalaceAccess, asked or _default_access(scope))
    for path in targets.server_files(hosts, workspace):
        _add_servers(plan, path, server_files[path], access, is_committed=workspace is not None)
    if allowed is None:
        allowing.remove(plan, hosts)
    else:
        allowing.add(plan, allowed, workspace)
    if not (scope and scope.settings.excluded):
        skills.add(plan, hosts, workspace)
    if workspace and scope:
        _add_instructions(plan, scope, hosts)
        if with_scripts:
            scripts.add(plan, workspace)
    plan.notices += cautions.about_install(plan, workspace, scope, access)
    return plan


def _default_access(scope: Scope | None) -> PalaceAccess:
    """MemPalace's server shows every wing, so it has no place where projects are kept apart."""
    is_apart = scope is None or scope.settings.isolated or scope.settings.excluded
    return "none" if is_apart else "read-only"


def _add_hooks(plan: Plan, path: Path, file: targets.HookFile, shared: Setup | None) -> None:
    """`shared` is the set-up of a host that keeps its servers in this file too."""
    with plan.going_on():
        if file.plugin:
            plugins.add(plan, path, file.plugin)
            return
        with plan.editing(path) as config:
            assert isinstance(config, JsonConfig)
            if shared:
                server_entries.begin(config, shared.server_preamble)
            told = list(hook_entries.add(config, file.shape, file.hooks))
        told += cautions.about_hook_file(config, file.shape, plan.content(path) or b"")
        _tell(plan, path, told)


def _add_servers(
    plan: Plan, path: Path, setup: Setup, access: PalaceAccess, *, is_committed: bool
) -> None:
    with plan.going_on():
        with plan.editing(path) as config:
            servers = server_entries.wanted(access, is_committed=is_committed)
            told = list(server_entries.add(config, setup, servers))
            if setup.server_wait:
                told += server_entries.make_host_wait(config, *setup.server_wait)
        if not (is_committed or path.exists()):
            plan.put(path, plan.content(path), mode=0o600)  # a host may keep its login there
        told += cautions.about_server_file(
            config, setup.server_key, path, plan.content(path) or b""
        )
        _tell(plan, path, told)


def _add_instructions(plan: Plan, scope: Scope, hosts: Sequence[str]) -> None:
    if scope.settings.excluded:
        return
    with plan.going_on():
        log = places.required_log_path(scope)
        text, hidden = template.planned_log(log)
        plan.put(log, text)
        if hidden:
            _tell(plan, log, [f"Zed loads this file in place of {hidden}, so it points there."])
    with plan.going_on():
        for path, content in template.planned_imports(scope, hosts).items():
            plan.put(path, content)


def _tell(plan: Plan, path: Path, notices: Iterable[str]) -> None:
    plan.notices += [f"{path}: {notice}" for notice in notices]
