"""A folder's project with the settings that hold for it, and which projects it may see."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pipeline import settings
from pipeline.archive import ledger, projects
from pipeline.base.errors import UserError
from pipeline.base.git import find_repository, normalise_remote, resolve_remote
from pipeline.model.project import GENERAL, UNASSIGNED, Project, folder_name
from pipeline.settings import Settings

GUARDS_PAGE = "guards"  # `guards.PAGE`; most hooks find it empty, and are spared that module


class Scope(NamedTuple):
    project: Project
    settings: Settings
    broken: str = ""  # why its own settings do not load; until they do, it counts as excluded

    @property
    def wing(self) -> str:
        return self.settings.wing or self.project.wing

    def branch(self) -> str:
        """The one that is checked out; empty outside git and for a detached head."""
        repository = find_repository(Path(self.project.root)) if self.project.root else None
        return repository.branch() if repository else ""


def scope_of(folder: Path | str, remote: str = "") -> Scope:
    project = projects.identify(str(folder), remote)
    return _scope(project, _settings_for([project], str(folder)))


def scope_even_if_broken(folder: Path | str) -> Scope:
    """For showing a project's state. Only a mistake in the user's own settings is raised."""
    try:
        return scope_of(folder)
    except UserError as error:
        return _broken(projects.identify(str(folder)), error)


def surveyed_scope_of(
    folder: str, remote: str = "", *, remember: bool, ask_git: bool = True
) -> Scope:
    """The scope under which a chat is stored: it also looks at other branches, as no hook may."""
    from pipeline.privacy import guards

    project = projects.identify(folder, remote)
    if remember and ask_git and project.main_root:
        projects.keep_up(project.main_root)
        project = projects.identify(folder, remote)
    places, around = _places([project], folder)
    records = guards.surveyed(project, [*places, *around], remember=remember, ask_git=ask_git)
    return _scope(project, _settings_for([project], folder, records))


def layers_of(folder: Path) -> settings.Layers:
    """What `scope_of` makes its settings from."""
    return settings.layers_for(*_surroundings([projects.identify(str(folder))], str(folder)))


def known_scopes(*, own_settings: bool = False) -> dict[str, Scope]:
    """Every project that the archive knows, by id. One with broken settings counts as excluded.

    With `own_settings`, none is isolated only because it is on another computer.
    """
    records = ledger.read(GUARDS_PAGE)
    if own_settings:
        records.pop("elsewhere", None)
    everywhere = settings.load()
    scopes = {name: Scope(Project(name, name), everywhere) for name in (GENERAL, UNASSIGNED)}
    return scopes | {key: _known_scope(each, records) for key, each in projects.known().items()}


def project_named(name: str) -> str:
    """The id of the project that is meant by a folder (even a deleted one), remote or wing."""
    known = projects.known()
    if name in (*known, GENERAL, UNASSIGNED):
        return name
    folder = os.path.realpath(os.path.expanduser(name))
    remotes = set(resolve_remote(normalise_remote(name)))
    matches = {
        project_id
        for project_id, checkouts in known.items()
        for project in checkouts
        if name in (project.wing, project.root)
        or folder == project.root
        or remotes.intersection(project.remotes)
    } or {project_id for project_id, scope in known_scopes().items() if scope.wing == name}
    if matches and matches <= set(projects.ids_of(min(matches))):
        current = projects.identify(folder).id if os.path.isdir(folder) else ""
        return current if current in matches else min(matches)
    if matches:
        raise UserError(f"{name} could be {' or '.join(sorted(matches))}. Name one of those.")
    if os.path.isdir(folder) and (found := scope_of(folder).project.id) != GENERAL:
        return found
    from pipeline.privacy.names import names_of

    if shown := [key for key, each in names_of(known_scopes()).items() if each == name]:
        return shown[0]
    raise UserError(f"{name} is not a project that we know. `palace-keeper sessions` names them.")


def visible_projects(scope: Scope, *, all_projects: bool = False) -> set[str]:
    """The ids of the projects whose sessions may be shown in this one."""
    own = set() if scope.settings.excluded else {scope.project.id, *_open_aliases(scope)}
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


def _open_aliases(scope: Scope) -> Iterator[str]:
    """A checkout that was once a project of its own may have been closed by its folder."""
    known = projects.known() if scope.project.aliases else {}
    for alias in known.keys() & scope.project.aliases:
        other = _known_scope(known[alias]).settings
        if not other.excluded and (scope.settings.isolated or not other.isolated):
            yield alias


def _scope(project: Project, chosen: Settings) -> Scope:
    if project.id == GENERAL and (chosen.isolated or chosen.wing):
        project = projects.of_its_own(project.root)
    return Scope(project, chosen)


def _known_scope(checkouts: list[Project], records: dict[str, Any] | None = None) -> Scope:
    try:
        return Scope(checkouts[0], _settings_for(checkouts, "", records))
    except UserError as error:
        return _broken(checkouts[0], error)


def _broken(project: Project, error: UserError) -> Scope:
    closed = settings.load()._replace(excluded=True, warnings=(str(error),))
    return Scope(project, closed, str(error))


def _settings_for(
    checkouts: list[Project], folder: str = "", records: dict[str, Any] | None = None
) -> Settings:
    places, names, around, related = _surroundings(checkouts, folder)
    chosen = settings.load(places, names, around=around, related=related)
    if records := ledger.read(GUARDS_PAGE) if records is None else records:
        from pipeline.privacy import guards

        return guards.applied(records, chosen, checkouts[0], [*places, *around])
    return chosen


def _surroundings(checkouts: list[Project], folder: str) -> tuple[list[str], ...]:
    """Its folders and names, then the folders around it and the names that are related."""
    first = checkouts[0]
    places, around = _places(checkouts, folder)
    names = [*first.remotes, first.wing, folder_name(first.main_root)]
    related = [*first.related, *map(folder_name, first.remotes[:1])]
    # A submodule, like any repository inside another, is as private as that one.
    for outer in (each for each in around if os.path.exists(os.path.join(each, ".git"))):
        other = projects.identify(outer)
        related += [*other.remotes, *other.related, other.wing, folder_name(other.main_root)]
        related += map(folder_name, other.remotes[:1])
        around += [] if other.main_root in around else [other.main_root]
    return places, names, around, related


def _places(checkouts: list[Project], folder: str) -> tuple[list[str], list[str]]:
    """The folders whose settings files count: the project's own, and those above it."""
    first = checkouts[0]
    roots = [root for checkout in checkouts for root in (checkout.main_root, checkout.root)]
    places = list(roots)
    if os.path.isabs(folder):
        real = os.path.realpath(folder)
        top = "" if first.id == GENERAL else os.path.join(first.root, "")
        inside = (each for each in (real, *_above(real)) if each.startswith(top))
        places += reversed(list(inside)) if first.root else []
    # A file in the home folder is for the chats outside any repository.
    home = os.path.join(os.path.realpath(os.path.expanduser("~")), "")
    above = (each for root in filter(os.path.isabs, roots) for each in _above(root))
    around = [each for each in dict.fromkeys(above) if not home.startswith(os.path.join(each, ""))]
    return [*places, folder], around


def _above(folder: str) -> Iterator[str]:
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)
