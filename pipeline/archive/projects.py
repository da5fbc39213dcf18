"""Which project a folder belongs to, and the ledger's list of projects with their wings."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zlib import crc32

from pipeline.archive import ledger
from pipeline.base.git import find_repository, normalise_remote
from pipeline.model.project import GENERAL, UNASSIGNED, Project, folder_name, wing_name
from pipeline.model.session import REDACTED


def identify(folder: str, remote: str = "") -> Project:
    """The project of a chat's folder, which may be gone or on another machine. Writes nothing."""
    remote = normalise_remote(remote)
    if not folder:
        return _named(Project("", "", remote=remote)) if remote else Project(UNASSIGNED, UNASSIGNED)
    if os.path.isabs(folder):
        folder = os.path.realpath(folder)
        repository = find_repository(Path(folder))
        # Containers give every project the same path, so a remote outranks what is there now.
        if repository and (not remote or repository.remote in ("", remote)):
            root, main_root = str(repository.root), str(repository.main_root)
            mark = "" if repository.remote or root != main_root else repository.birthmark()
            return _named(Project("", "", root, repository.remote, main_root, mark))
        if remote and os.path.isdir(folder):
            return _named(Project("", "", remote=remote))
        if os.path.isdir(folder):
            return Project(GENERAL, GENERAL, folder, main_root=folder)
    root = _known_root_above(folder) or folder
    return _named(Project("", "", root, remote, root), is_gone=True)


def of_its_own(folder: str) -> Project:
    """A folder outside git that the user's settings set apart from `general`."""
    return _named(Project("", "", folder, main_root=folder))


def without_secrets(project: Project) -> Project:
    """The project as it may be recorded. That is the same one, unless its name holds a secret."""
    from pipeline.scrub import scrub  # hooks come here only for such a project

    if all(scrub(name) == name for name in (project.root, project.main_root, project.id)):
        return project
    return identify(scrub(project.main_root), scrub(project.remote))


def register(project: Project) -> Project:
    """Record a project, so that it keeps its wing. A namesake that came first keeps its own."""
    if project.id in (GENERAL, UNASSIGNED) or _is_recorded(project, ledger.read("projects")):
        return project
    project = without_secrets(project)
    with ledger.editing("projects") as entries:
        wing = _free_wing(project.wing, project.id, entries)
        entry = entries.setdefault(project.id, {"wing": wing, "remote": "", "roots": []})
        entry["remote"] = entry["remote"] or project.remote
        entry |= {"birthmark": project.birthmark} if project.birthmark else {}
        roots = [*entry["roots"], project.main_root, project.root]
        entry["roots"] = list(dict.fromkeys(filter(None, roots)))
        return project._replace(wing=entry["wing"])


def known() -> dict[str, list[Project]]:
    """Every recorded project by its id, once for each of its checkouts."""
    return {
        project_id: [
            Project(
                project_id, entry["wing"], root, entry["remote"], entry["roots"][0] if root else ""
            )
            for root in entry["roots"] or [""]
        ]
        for project_id, entry in ledger.read("projects").items()
    }


def _named(project: Project, *, is_gone: bool = False) -> Project:
    """With the id and the wing that the ledger has for it, or else with new ones."""
    entries = ledger.read("projects")
    if found := next(_recorded_as(project, entries, is_gone), None):
        remote = project.remote or entries[found]["remote"]
        return project._replace(id=found, wing=entries[found]["wing"], remote=remote)
    project_id = project.remote or project.main_root
    gap = REDACTED.lower()  # as it is in a remote
    starts = tuple(key.partition(gap)[0] for key in map(str.lower, entries) if gap in key)
    if project_id.lower().startswith(starts) and (clean := without_secrets(project)).id in entries:
        return project._replace(id=clean.id, wing=clean.wing)
    return project._replace(id=project_id, wing=_free_wing(_own_wing(project), project_id, entries))


def _own_wing(project: Project) -> str:
    return wing_name(folder_name(project.main_root or project.remote))


def _recorded_as(project: Project, entries: dict[str, Any], is_gone: bool) -> Iterator[str]:
    """The ids that it may have in the ledger, the best evidence first."""
    yield from (key for key, entry in entries.items() if entry["remote"] == project.remote != "")
    for key, entry in reversed(entries.items()):
        # A folder that now holds a clone of something else is no longer the old project.
        is_same_kind = not entry["remote"] or (is_gone and not project.remote)
        if is_same_kind and project.main_root in entry["roots"]:
            yield key
    for key, entry in entries.items():
        # While the old folder is there, this is a copy, which may go its own way.
        is_same_repository = entry.get("birthmark") == project.birthmark
        if is_same_repository and not any(map(os.path.exists, entry["roots"])):
            yield key
    for key, entry in entries.items():
        # claude-mem knows a project by a bare name, which the first repository so called takes.
        is_bare_name = entry["roots"] == [key] == [folder_name(key)] and not entry["remote"]
        if is_bare_name and entry["wing"] == _own_wing(project):
            yield key


def _free_wing(wing: str, project_id: str, entries: dict[str, Any]) -> str:
    taken = {entry["wing"] for key, entry in entries.items() if key != project_id}
    if wing in taken or wing in (GENERAL, UNASSIGNED):
        return f"{wing}_{crc32(project_id.encode(errors='replace')):08x}"
    return wing


def _known_root_above(folder: str) -> str:
    roots = (root for entry in ledger.read("projects").values() for root in entry["roots"])
    # Chats that were started in a home folder do not make a project of all below it.
    above = (
        root
        for root in roots
        if folder.startswith((f"{root}/", f"{root}\\"))
        and not re.fullmatch(r"(?i)(\w:)?([\\/](home|users|root)([\\/][^\\/]+)?)?[\\/]?", root)
    )
    return max(above, key=len, default="")


def _is_recorded(project: Project, entries: dict[str, Any]) -> bool:
    entry = entries.get(project.id)
    return bool(
        entry
        and (entry["wing"], entry["remote"]) == (project.wing, project.remote)
        and (not project.root or project.root in entry["roots"])
        and project.birthmark in ("", entry.get("birthmark"))
    )
