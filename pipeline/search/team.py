"""Teammates' drawers among the hits."""

from pipeline.privacy.admit import admit_text
from pipeline.privacy.scope import Scope, known_scopes
from pipeline.search.foreign import Found
from pipeline.views.team import reading
from pipeline.views.team.membership import team_of, wing_of
from pipeline.views.team.teammates import label


def search(query: str, scope: Scope, *, all_projects: bool) -> list[Found]:
    if not (all_projects or wing_of(scope)):
        return []
    memories = reading.search(
        team_of(scope.settings), query, None if all_projects else wing_of(scope)
    )
    projects = _projects_by_wing(scope) if memories else {}
    found: dict[str, Found] = {}
    for author, drawer in memories:
        project = projects.get(drawer.wing, label(drawer.wing))
        if project and (text := admit_text(drawer.text).strip()):
            origin = (label(author), label(drawer.session, length=200))
            found.setdefault(text, Found(text, project, drawer.time, drawer.similarity, *origin))
    return list(found.values())


def _projects_by_wing(own: Scope) -> dict[str, str]:
    """Empty for a project that is excluded or isolated here, whoever shares it."""
    projects = {}
    for scope in (*known_scopes().values(), own):
        opened = scope._replace(settings=scope.settings._replace(excluded=False, isolated=False))
        projects[wing_of(opened)] = scope.project.id if wing_of(scope) else ""
    return projects
