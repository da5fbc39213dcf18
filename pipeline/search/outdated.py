"""What has happened since a hit: commits to its files, and learnings that `overruled` it."""

import os
from collections.abc import Sequence
from contextlib import suppress

from pipeline.base import times
from pipeline.base.errors import UserError
from pipeline.privacy.scope import Scope, known_scopes
from pipeline.search.hits import Hit
from pipeline.search.learnings import Visible

SAME_SITTING = 3600  # seconds; a commit that the chat made this soon is the exchange's own work
MOST_FILES = 200  # a command line holds no more
PATIENCE = 1  # second, for git


def marked(hits: Sequence[Hit], learnings: Sequence[Visible], scope: Scope) -> list[Hit]:
    found = list(hits)
    projects = {hit.project for hit in hits if hit.source == "session"}
    scopes = known_scopes() if projects - {*scope.project.ids} else {}
    for project in projects:
        home = scope if project in scope.project.ids else scopes.get(project)
        places = [n for n, hit in enumerate(hits) if hit.key and hit.project == project]
        if home:
            own = _overruled([hits[n] for n in places], learnings, home)
            for n, hit in zip(places, _with_commits(own, home.project.root), strict=True):
                found[n] = hit
    return found


def _overruled(hits: list[Hit], learnings: Sequence[Visible], home: Scope) -> list[Hit]:
    applying = [
        learning
        for learning, project in learnings
        if project in home.project.ids or learning.audience == "all-projects"
    ]
    if not applying:
        return hits
    from pipeline.search import overruled  # loads the vocabulary of learnings

    return [overruled.marked(hit, applying, home.settings.duplicate_threshold) for hit in hits]


def _with_commits(hits: list[Hit], root: str) -> list[Hit]:
    """One call of git for all of them. If that is slow, they go without."""
    edits = {hit: _settled(hit) for hit in hits if hit.files and hit.time and root}
    files = (file for hit in edits for file in hit.files)
    inside = [file for file in files if not (os.path.isabs(file) or file.startswith(".."))]
    if not (inside and os.path.isdir(root)):
        return hits
    from pipeline.base.history import History

    commits = []
    with suppress(UserError):
        commits = History(root, PATIENCE).since(min(edits.values()), inside[:MOST_FILES])

    def count(hit: Hit) -> int:
        later = (each for each in commits if hit in edits and each.authored > edits[hit])
        return sum(not each.files.isdisjoint(hit.files) for each in later)

    return [hit._replace(commits_since=count(hit)) for hit in hits]


def _settled(hit: Hit) -> float:
    began, ended = (times.parse(time).timestamp() for time in (hit.time, hit.updated or hit.time))
    return max(began, min(began + SAME_SITTING, ended))
