"""The options that both installers take: which workspace, and which hosts."""

import os
from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path

from pipeline.base import folders
from pipeline.base.errors import UserError
from pipeline.base.git import find_repository
from pipeline.hosts import HOSTS

GROUPS = {"copilot": ("vscode", "copilot-cli"), "claude": ("claude-code",)}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--workspace", "-w", metavar="DIR", help="the project's folder (default: this repository)"
    )
    parser.add_argument(
        "--user", action="store_true", help="for all your projects, with no file in any of them"
    )
    parser.add_argument(
        "--host",
        action="append",
        default=[],
        type=str.lower,
        choices=[*GROUPS, *HOSTS],
        metavar="NAME",
        help=f"only this host; repeat it for more: {', '.join([*HOSTS, *GROUPS])}",
    )
    parser.add_argument("--dry-run", action="store_true", help="show the diff, and write nothing")


def workspace(named: str | None) -> Path:
    if named:
        return Path(os.path.realpath(folders.user_path(named, named_in="--workspace")))
    here = Path(os.path.realpath(Path.cwd()))
    repository = find_repository(here)
    return repository.root if repository else here


def existing(folder: Path) -> Path:
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Name your project's with --workspace.")
    return folder


def require_project_folder(folder: Path) -> Path:
    if existing(folder) == Path(os.path.realpath(Path.home())):
        raise UserError(f"{folder} is your home folder. Run this in a project, or add --user.")
    return folder


def named_hosts(names: Iterable[str]) -> list[str]:
    meant = {host for name in names for host in GROUPS.get(name, (name,))}
    return [name for name in HOSTS if name in meant]


def found_hosts(workspace: Path | None) -> list[str]:
    """Those that the user has, and those that an earlier tool was set up for in this workspace."""
    return [
        name
        for name, host in HOSTS.items()
        if host.is_present() or (workspace and _has_earlier_tool(name, workspace))
    ]


def _has_earlier_tool(name: str, workspace: Path) -> bool:
    setup = HOSTS[name].setup(workspace)
    contents = (
        path.read_bytes()
        for path in (setup.hook_file, *setup.server_files)
        if path.is_file() and os.access(path, os.R_OK)
    )
    return any(b".bin/mempal_" in content or b"canon_keeper_mcp" in content for content in contents)
