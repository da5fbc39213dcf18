"""A folder's project with the settings that hold for it, and which projects it may see."""

import os
from pathlib import Path
from typing import NamedTuple

from pipeline import settings
from pipeline.archive import projects
from pipeline.base.errors import UserError
from pipeline.base.git import find_repository, normalise_remote
from pipeline.model.project import GENERAL, UNASSIGNED, Project, folder_name
from pipeline.settings import Settings


class Scope(NamedTuple):
    project: Project
    settings: Settings

    @property
    def wing(self) -> str:
        return self.settings.wing or self.project.wing

    def branch(self) -> str:
        """The one that is checked out; empty outside git and for a detached head."""
        repository = find_repository(Path(self.project.root)) if self.project.root else None
        return repository.branch() if repository else ""


def scope_of(folder: Path | str, remote: str = "") -> Scope:
    project = projects.identify(str(folder), remote)
    chosen = _settings_for([project], str(folder))
    if project.id == GENERAL and (chosen.isolated or chosen.wing):
        project = projects.of_its_own(project.root)
    return Scope(project, chosen)


def known_scopes() -> dict[str, Scope]:
    """Every project that the archive knows, by id. One with broken settings counts as excluded."""
    everywhere = settings.load()
    scopes = {name: Scope(Project(name, name), everywhere) for name in (GENERAL, UNASSIGNED)}
    for project_id, checkouts in projects.known().items():
        try:
            scopes[project_id] = Scope(checkouts[0], _settings_for(checkouts))
        except UserError as error:
            closed = everywhere._replace(excluded=True, warnings=(str(error),))
            scopes[project_id] = Scope(checkouts[0], closed)
    return scopes


def project_named(name: str) -> str:
    """The id of the project that is meant by a folder (even a deleted one), remote or wing."""
    known = projects.known()
    if name in (*known, GENERAL, UNASSIGNED):
        return name
    folder = os.path.realpath(os.path.expanduser(name))
    remote = normalise_remote(name)
    matches = {
        project_id
        for project_id, checkouts in known.items()
        for project in checkouts
        if name in (project.wing, project.root)
        or folder == project.root
        or remote == project.remote != ""
    } or {project_id for project_id, scope in known_scopes().items() if scope.wing == name}
    if len(matches) > 1:
        raise UserError(f"{name} could be {' or '.join(sorted(matches))}. Name one of those.")
    if matches:
        return matches.pop()
    if os.path.isdir(folder) and (found := scope_of(folder).project.id) != GENERAL:
        return found
    raise UserError(f"{name} is not a project that we know. `palace-keeper sessions` shows wings.")


def visible_projects(scope: Scope, *, all_projects: bool = False) -> set[str]:
    """The ids of the projects whose sessions may be shown in this one."""
    own = set() if scope.settings.excluded else {scope.project.id}
    sections = (scope.settings.projects or {}).values()
    shares_a_wing = own and any("wing" in (section or {}) for section in sections)
    if not (all_projects or shares_a_wing):
        return own
    return own | {
        project_id
        for project_id, other in known_scopes().items()
        if not (other.settings.isolated or other.settings.excluded)
        and (all_projects or other.wing == scope.wing)
    }


def _settings_for(checkouts: list[Project], folder: str = "") -> Settings:
    first = checkouts[0]
    places = [root for checkout in checkouts for root in (checkout.main_root, checkout.root)]
    if os.path.isabs(folder):
        # A settings file anywhere between the project's root and the folder counts.
        real = Path(os.path.realpath(folder))
        between = (real, *real.parents)
        inside = (p for p in between if first.id == GENERAL or p.is_relative_to(first.root))
        places += reversed([str(place) for place in inside])
    name = folder_name(first.main_root)
    return settings.load([*places, folder], [first.remote, first.wing, name])
