"""The files that a set of hosts reads. Several hosts can share one."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pipeline.hosts import HOSTS
from pipeline.hosts.host import Setup
from pipeline.workspace import plugins
from pipeline.workspace.hook_entries import Hook


class HookFile(NamedTuple):
    shape: str
    hooks: dict[str, Hook]  # by the host's spelling of the event
    plugin: bytes = b""  # all of its content, if it is one


def hook_files(hosts: Iterable[str], workspace: Path | None) -> dict[Path, HookFile]:
    files: dict[Path, HookFile] = {}
    for name in hosts:
        setup = HOSTS[name].setup(workspace)
        plugin = plugins.source(name, setup) if setup.plugin else b""
        hooks = files.setdefault(setup.hook_file, HookFile(setup.hook_shape, {}, plugin)).hooks
        for event, timeout in setup.timeouts.items():
            spelling, hook = HOSTS[name].EVENTS[event], Hook(event, timeout, setup.hook_shell)
            hooks[spelling] = max(hook, hooks.get(spelling, hook))
    return files


def server_files(hosts: Iterable[str], workspace: Path | None) -> dict[Path, Setup]:
    """Each file, with the set-up of a host that reads it."""
    setups = (HOSTS[name].setup(workspace) for name in hosts)
    return {path: setup for setup in setups for path in setup.server_files}
