"""Checks on the settings, the scrub rules and our data folder."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from pipeline import health, settings
from pipeline.base import folders
from pipeline.doctor.finding import Finding, fault, ok, warning
from pipeline.learnings import upkeep
from pipeline.privacy.pauses import is_paused
from pipeline.privacy.scope import scope_of
from pipeline.scrub import scrub
from pipeline.views.palace.program import own_palace

LEAST_FREE_BYTES = 200 * 2**20
CONTAINER_VARIABLES = ("REMOTE_CONTAINERS", "CODESPACES", "DEVCONTAINER")
CONTAINER_FILES = ("/.dockerenv", "/run/.containerenv")


def settings_load(workspace: Path) -> Iterator[Finding]:
    scope = scope_of(workspace)
    yield ok(f"They load. Chats in {workspace} belong to the wing `{scope.wing}`.")
    if scope.settings.excluded:
        yield warning("This project is excluded.", "To keep its chats, take it out of `exclude`.")
    yield from map(warning, (*scope.settings.warnings, *upkeep.warnings(scope)))


def rules_load(workspace: Path) -> Iterator[Finding]:
    token = "ghp_" + "aB3dE6gH9" * 4
    if token in scrub(f"My token is {token}."):
        yield fault("A made-up GitHub token is not scrubbed.", "Narrow `allow` in your rules.yaml.")
    else:
        yield ok("They load, and remove a made-up token.")


def data_folder_is_safe(workspace: Path) -> Iterator[Finding]:
    home = folders.home()
    for folder in dict.fromkeys(
        map(_nearest, (folders.archive(), folders.derived(), folders.run()))
    ):
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            fix = "Correct its permissions, or set PALACE_KEEPER_HOME to another folder."
            yield fault(f"{folder} is not a folder that can be written.", fix)
            return
    if (free := shutil.disk_usage(_nearest(home)).free) < LEAST_FREE_BYTES:
        yield fault(f"The disk of {home} has {free // 2**20} MB left.", "Free some space.")
    else:
        yield ok(f"{home} can be written.")
    archive = folders.archive()
    if sys.platform != "win32" and archive.exists():
        if archive.stat().st_mode & home.stat().st_mode & 0o011:
            yield warning(f"Other users can reach {archive}.", f'Run `chmod 700 "{home}"`.')
    if any(folders.damaged().glob("*")):
        fix = "Restore them from a backup, or delete them."
        yield warning(f"Damaged session files were set aside in {folders.damaged()}.", fix)


def data_outlives_container(workspace: Path) -> Iterator[Finding]:
    if not (
        any(map(os.environ.get, CONTAINER_VARIABLES)) or any(map(os.path.exists, CONTAINER_FILES))
    ):
        return
    if not _is_on_a_volume(folders.home()):
        yield warning(
            f"{folders.home()} is inside this container, and every memory goes when it is rebuilt.",
            "Mount a volume there, or set PALACE_KEEPER_HOME to a folder on one.",
        )
    elif not _is_on_a_volume(palace := own_palace(settings.load()).folder):
        yield warning(
            f"{palace} is inside this container, and has to be mined again when it is rebuilt.",
            "Set `palace` in your settings to a folder on a volume.",
        )
    else:
        yield ok("The archive and the palace are on volumes.")


def capture_is_going_well(workspace: Path) -> Iterator[Finding]:
    if is_paused():
        yield warning("Capture is paused.", "Run `palace-keeper resume`.")
    failing = [outcome for outcome in health.outcomes().values() if outcome.error]
    for outcome in failing:
        # Not a fault: the cause may be gone by now, and the other checks try each part afresh.
        cause, _, fix = outcome.error.partition(". ")
        yield warning(
            f"The last {outcome.step} failed on {outcome.time[:10]}: {cause.rstrip('.')}.", fix
        )
    if not failing:
        yield ok("No step has failed since it last went well.")


def _nearest(folder: Path) -> Path:
    return next(candidate for candidate in (folder, *folder.parents) if candidate.exists())


def _is_on_a_volume(folder: Path) -> bool:
    return _nearest(folder).stat().st_dev != Path(folder.anchor).stat().st_dev
