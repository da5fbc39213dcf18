"""The files that a set of hosts reads. Several hosts can share one."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pipeline.hosts import HOSTS
from pipeline.workspace.hook_entries import Hook


class HookFile(NamedTuple):
    shape: str
    hooks: dict[str, Hook]  # by the host's spelling of the event


def hook_files(hosts: Iterable[str], workspace: Path | None) -> dict[Path, HookFile]:
    files: dict[Path, HookFile] = {}
    for name in hosts:
        setup = HOSTS[name].setup(workspace)
        hooks = files.setdefault(setup.hook_file, HookFile(setup.hook_shape, {})).hooks
        for event, timeout in setup.timeouts.items():
            spelling, hook = HOSTS[name].EVENTS[event], Hook(event, timeout)
            hooks[spelling] = max(hook, hooks.get(spelling, hook))
    return files


def server_files(hosts: Iterable[str], workspace: Path | None) -> dict[Path, str]:
    """Each file, with the key that holds its servers."""
    setups = (HOSTS[name].setup(workspace) for name in hosts)
    return {path: setup.server_key for setup in setups for path in setup.server_files}


def server_waits(hosts: Iterable[str], workspace: Path | None) -> dict[Path, tuple[str, int]]:
    """The files of servers whose host must be told to wait, with the setting and its value."""
    setups = (HOSTS[name].setup(workspace) for name in hosts)
    return {
        path: setup.server_wait
        for setup in setups
        for path in setup.server_files
        if setup.server_wait
    }
