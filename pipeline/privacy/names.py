"""What people call projects. Ids and wings are stored; these names are only shown and typed."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from pipeline.archive.projects import wing_of_namesake

if TYPE_CHECKING:
    from pipeline.privacy.scope import Scope


def names_of(scopes: Mapping[str, "Scope"]) -> dict[str, str]:
    """By id: its wing, or for namesakes the end of the remote or folder, such as `acme/app`."""
    namesakes = defaultdict(list)
    for project_id, scope in scopes.items():
        first = scope.wing.rpartition("_")[0]
        is_second = scope.wing == wing_of_namesake(first, project_id)
        namesakes[first if is_second else scope.wing].append(project_id)
    return {
        project_id: _own_end(project_id, ids) if ids[1:] else wing
        for wing, ids in namesakes.items()
        for project_id in ids
    }


def _own_end(project_id: str, ids: Sequence[str]) -> str:
    own, others = _parts(project_id), [_parts(each) for each in ids if each != project_id]
    ends = (own[-n:] for n in range(2, len(own) + 1))
    unique = (end for end in ends if all(other[-len(end) :] != end for other in others))
    return "/".join(next(unique, [project_id]))


def _parts(project_id: str) -> list[str]:
    return re.split(r"[\\/]", project_id)
