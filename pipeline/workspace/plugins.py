"""The plugin through which a host without hook files calls our hooks. All of the file is ours."""

import json
from pathlib import Path

from pipeline.base.errors import UserError
from pipeline.hosts.host import Setup
from pipeline.workspace import launcher, signed_files
from pipeline.workspace.plan import Plan

SHAPE = "plugin"


def source(host: str, setup: Setup) -> bytes:
    """What all plugins share, and then the host's own lines."""
    common = launcher.template("templates", "plugins", "common.js")
    for name, value in ((b"$host", host), (b"$timeouts", setup.timeouts)):
        common = common.replace(name, json.dumps(value).encode())
    return common + b"\n" + launcher.template("templates", "plugins", setup.plugin)


def add(plan: Plan, path: Path, source: bytes) -> None:
    if not signed_files.add(plan, path, source):
        raise UserError(f"{path} is a plugin of your own. Rename it, then try again.")
