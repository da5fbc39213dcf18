"""Planning an uninstall: all of our entries, and nothing else."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from pipeline.hosts import HOSTS
from pipeline.learnings.log import places, template
from pipeline.privacy.scope import scope_of
from pipeline.workspace import (
    allowing,
    config_files,
    hook_entries,
    installs,
    launcher,
    plugins,
    scripts,
    server_entries,
    signed_files,
    skills,
    targets,
)
from pipeline.workspace.installs import Install
from pipeline.workspace.json_config import JsonConfig
from pipeline.workspace.plan import Plan


def plan_uninstall(workspaces: Iterable[Path | None], hosts: Collection[str] = ()) -> Plan:
    """Without `hosts`, for all of them. None among the workspaces stands for the user."""
    plan = Plan()
    for workspace in workspaces:
        _leave(plan, workspace, hosts or HOSTS.keys())
    if not plan.places and (launcher.serves_this_home() or not launcher.noted()):
        for path in launcher.paths():
            plan.put(path, None)
    return plan


def _leave(plan: Plan, workspace: Path | None, hosts: Collection[str]) -> None:
    place, problems = installs.place_of(workspace), len(plan.problems)
    install = plan.places.get(place, Install())
    staying = [name for name in install.hosts if name in HOSTS and name not in hosts]
    shapes = {path: file.shape for path, file in targets.hook_files(hosts, workspace).items()}
    keys = {path: each.server_key for path, each in targets.server_files(hosts, workspace).items()}
    if not staying:
        shapes |= {Path(path): shape for path, shape in install.hook_files.items()}
        keys |= {Path(path): key for path, key in install.server_files.items()}
    others = (each.hosts for where, each in plan.places.items() if where != place)
    allowing.remove(plan, set(hosts).difference(*others))
    skills.remove(plan, hosts, staying, workspace)
    _remove_hooks(plan, install, shapes, targets.hook_files(staying, workspace))
    for path in targets.server_files(staying, workspace):
        keys.pop(path, None)
    _remove_servers(plan, install, keys)
    if workspace:
        plan.kept_folders.add(workspace)
    if workspace and workspace.is_dir():
        is_last = not staying and (place in plan.places or set(hosts) == set(HOSTS))
        with plan.going_on():
            _remove_instructions(plan, workspace, hosts, is_last=is_last)
        if is_last:
            scripts.remove(plan, workspace)
    if staying:
        plan.places[place] = install._replace(hosts=staying)
    elif len(plan.problems) == problems:
        plan.places.pop(place, None)
        for path in (*shapes, *keys):
            plan.forget(path)


def _remove_hooks(
    plan: Plan, install: Install, shapes: dict[Path, str], needed: dict[Path, targets.HookFile]
) -> None:
    for path, shape in shapes.items():
        with plan.going_on():
            if not _is_ours_to_edit(plan, path, install.hook_files):
                continue
            if shape == plugins.SHAPE:
                signed_files.remove(plan, path)
            else:
                with plan.editing(path) as config:
                    assert isinstance(config, JsonConfig)
                    keeping = needed[path].hooks if path in needed else {}
                    moved = hook_entries.remove(config, shape, keeping=keeping)
                plan.notices += _reviews_needed(path, shape, moved)


def _reviews_needed(path: Path, shape: str, moved: Collection[str]) -> Iterator[str]:
    for host in HOSTS.values() if moved else ():
        setup = host.setup(None)
        # By its name and shape, since the variable that placed the file may be gone.
        is_its_file = (setup.hook_file.name, setup.hook_shape) == (path.name, shape)
        if is_its_file and setup.trusts_by_position:
            yield (
                f"{path}: hooks of yours for {', '.join(moved)} have moved up, and {host.LABEL} "
                "trusts a hook by its position. Start it and review them again, or it skips them."
            )


def _remove_servers(plan: Plan, install: Install, keys: dict[Path, str]) -> None:
    for path, key in keys.items():
        with plan.going_on():
            if _is_ours_to_edit(plan, path, install.server_files):
                with plan.editing(path) as config:
                    server_entries.remove(config, key)


def _is_ours_to_edit(plan: Plan, path: Path, recorded: Collection[str]) -> bool:
    """A recorded file that is gone may have left its folder, if an uninstall was cut short."""
    if not path.is_file():
        return str(path) in recorded and not os.path.lexists(path)
    return config_files.has_our_entries(plan.content(path))


def _remove_instructions(
    plan: Plan, workspace: Path, hosts: Iterable[str], *, is_last: bool
) -> None:
    scope = scope_of(workspace)
    root = Path(scope.project.root or workspace)
    log = places.inside(root, scope.settings.learnings_file)
    imports = template.import_files(root, hosts)
    for path, content in template.planned_removals(workspace, scope).items():
        if is_last or (path in imports.values() and path != log):
            plan.put(path, content)
    if is_last and log and b"Session Learnings Log" in (plan.content(log) or b""):
        plan.notices.append(f"{log}: its Session Learnings Log stays.")
    if install := plan.places.get(str(workspace)):
        recorded = [path for name, path in imports.items() if name in install.hosts]
        for path in [*recorded, log] if is_last and log else recorded:
            if not os.path.lexists(path):
                plan.put(path, None)  # an uninstall that was cut short may have left its folder
