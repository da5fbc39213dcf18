"""The plugin through which a host without hook files calls our hooks. All of the file is ours."""

import json
from pathlib import Path

from pipeline.base.errors import UserError
from pipeline.hosts.host import Setup
from pipeline.workspace import launcher
from pipeline.workspace.plan import Plan

SHAPE = "plugin"

_SIGNATURE = b"// Written by `palace-keeper install-workspace`"


def source(host: str, setup: Setup) -> bytes:
    """What all plugins share, and then the host's own lines."""
    common = launcher.template("templates", "plugins", "common.js")
    for name, value in ((b"$host", host), (b"$timeouts", setup.timeouts)):
        common = common.replace(name, json.dumps(value).encode())
    return common + b"\n" + launcher.template("templates", "plugins", setup.plugin)


def is_current(content: bytes | None, source: bytes) -> bool:
    """Git may have given it other line ends."""
    return (content or b"").splitlines() == source.splitlines()


def add(plan: Plan, path: Path, source: bytes) -> None:
    present = plan.content(path)
    if present and _SIGNATURE not in present:
        raise UserError(f"{path} is a plugin of your own. Rename it, then try again.")
    if not is_current(present, source):
        plan.put(path, source)


def remove(plan: Plan, path: Path) -> None:
    if _SIGNATURE in (plan.content(path) or _SIGNATURE):
        plan.put(path, None)
