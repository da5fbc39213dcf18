"""The skill that tells a host's model when to look something up, and how."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from pipeline.hosts import HOSTS
from pipeline.workspace import installs, launcher, signed_files
from pipeline.workspace.plan import Plan

_NAME = Path("palace-keeper", "SKILL.md")


def source() -> bytes:
    return launcher.template("plugin", "skills", *_NAME.parts)


def files(hosts: Iterable[str], workspace: Path | None) -> list[Path]:
    folders = (HOSTS[name].setup(workspace).skill_folder for name in hosts)
    return list(dict.fromkeys(folder / _NAME for folder in folders if folder))


def add(plan: Plan, hosts: Iterable[str], workspace: Path | None) -> None:
    for path in files(hosts, workspace):
        with plan.going_on():
            if signed_files.add(plan, path, source()):
                plan.note(path, "skill", installs.place_of(workspace))
            else:
                plan.notices.append(f"{path}: this skill is your own, and stays as it is.")


def remove(
    plan: Plan, hosts: Collection[str], staying: Collection[str], workspace: Path | None
) -> None:
    """Several hosts read one folder, and people link one such folder to another."""
    place, needed = (
        installs.place_of(workspace),
        {*map(os.path.realpath, files(staying, workspace))},
    )
    noted = [path for path, where in plan.noted("skill").items() if where == place]
    present = filter(os.path.isfile, files(hosts, workspace))
    for path in [*([] if staying else noted), *present]:
        if os.path.realpath(path) not in needed:
            with plan.going_on():
                signed_files.remove(plan, path)
                plan.note(path, "skill", None)
