"""Excluded folders that a chat enters midway. What it says and does there is left out."""

import os
from collections import defaultdict
from pathlib import Path

from pipeline import settings
from pipeline.base.errors import UserError
from pipeline.model.project import GENERAL
from pipeline.model.session import Exchange, Session
from pipeline.model.turns import groups
from pipeline.privacy import exclusions
from pipeline.privacy.scope import Scope, scope_of


class Visits:
    """Looks up each folder once, so make one for each run."""

    def __init__(self, *, remember: bool) -> None:
        self._remember = remember
        self._places: dict[str, str] = {}

    def to_excluded(self, turns: Session) -> dict[int, str]:
        """By position, each turn of an exchange that worked in an excluded place, and the place."""
        visited = defaultdict(set)
        for time, folder in turns.visits:
            visited[time].add(folder)
        found: dict[int, str] = {}
        for positions in groups(turns):
            group = [turns.exchanges[n] for n in positions]
            folders = {each for turn in group for each in visited[turn.time] | _worked_in(turn)}
            places = (self._place_of(each, turns.folder) for each in sorted(folders))
            if place := next(filter(None, places), ""):
                found |= dict.fromkeys(positions, place)
        return found

    def _place_of(self, named: str, start: str) -> str:
        folder = os.path.normpath(os.path.join(start, os.path.expanduser(named)))
        if folder == start or not os.path.isabs(folder):
            return ""
        if folder not in self._places:
            self._places[folder] = self._look_up(folder)
        return self._places[folder]

    def _look_up(self, folder: str) -> str:
        try:
            scope = _scope_of_visit(folder)
        except UserError:  # its settings are broken, and may be meant to exclude it
            return folder
        except (OSError, ValueError):  # a model may name what cannot be a path
            return ""
        remember = self._remember and scope.settings.excluded
        is_excluded = exclusions.is_excluded(scope, folder, remember=remember)
        return exclusions.excluded_place(scope, folder) if is_excluded else ""


def _scope_of_visit(folder: str) -> Scope:
    """To exclude all chats outside repositories says nothing of a scratch file or a plan."""
    scope = scope_of(folder)
    if scope.project.id != GENERAL or not scope.settings.excluded:
        return scope
    path, home = Path(folder).resolve(), Path.home().resolve()
    places = [
        str(each) for each in (*reversed(path.parents), path) if not home.is_relative_to(each)
    ]
    return scope._replace(settings=settings.load(places))


def _worked_in(turn: Exchange) -> set[str]:
    return {*map(os.path.dirname, turn.files), *(action.folder for action in turn.activity)}
