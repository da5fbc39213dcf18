"""The four script names of the hand-made Copilot set-up, as thin launchers."""

from pathlib import Path

from pipeline.base import folders, links
from pipeline.base.errors import UserError
from pipeline.workspace import launcher
from pipeline.workspace.plan import Plan

SET_ASIDE = ".before-palace-keeper"
_SIGNATURE = b"Written by `palace-keeper install-workspace --scripts`"


def add(plan: Plan, workspace: Path) -> None:
    for script, aside in _paths(workspace):
        with plan.going_on():
            if script.is_symlink() or script.parent.is_symlink():
                raise UserError(f"{script} is behind a link, and is left alone. Remove the link.")
            links.refuse_text_link(script)
            if (present := plan.content(script)) is not None and _SIGNATURE not in present:
                if plan.content(aside) not in (None, present):
                    raise UserError(f"{aside} is in the way. Move it, then try again.")
                plan.put(aside, present, mode=_mode_of(script))
                plan.notices.append(f"{script}: your script is kept as {aside.name}.")
            plan.put(script, launcher.template("templates", "scripts", script.name), mode=0o755)


def remove(plan: Plan, workspace: Path) -> None:
    for script, aside in _paths(workspace):
        with plan.going_on():
            present, earlier = plan.content(script), plan.content(aside)
            if present and (_SIGNATURE in present or present == earlier):
                plan.put(script, earlier, mode=_mode_of(aside))
                plan.put(aside, None)


def _paths(workspace: Path) -> list[tuple[Path, Path]]:
    names = sorted(
        path.name for path in folders.bundled("configs", "templates", "scripts").glob("mempal_*")
    )
    return [
        (workspace / ".bin" / name, workspace / ".bin" / f"{name}{SET_ASIDE}") for name in names
    ]


def _mode_of(path: Path) -> int | None:
    return path.stat().st_mode & 0o777 if path.exists() else None
