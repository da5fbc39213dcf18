"""A project's names in the mirror, where no folder can stand for it.

They are its remotes. One without any has its first commit, and a random name that is its alone.
"""

import os
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from pipeline.archive import ledger, projects
from pipeline.archive.projects import FIRST_COMMIT
from pipeline.base.branches import first_commit
from pipeline.base.git import find_repository
from pipeline.model.project import GENERAL, UNASSIGNED, Project, wing_name

EVERYWHERE = (GENERAL, UNASSIGNED)  # the same on each computer


class Description(NamedTuple):
    wing: str
    remotes: list[str]
    names: list[str]

    @property
    def all_names(self) -> list[str]:
        return [*self.remotes, *self.names]

    @property
    def digests(self) -> list[str]:
        return digests(self.all_names)


def digests(names: Iterable[str]) -> list[str]:
    """For marks, which must reach a project whose name may not leave this computer."""
    return sorted({sha256(name.encode(errors="replace")).hexdigest()[:16] for name in names})


def descriptions() -> dict[str, Description]:
    """Of each project that has a name, by its id here."""
    entries, found = ledger.read(projects.PAGE), {}
    for key, (project, *_) in projects.known().items():
        names = dict.fromkeys(n for each in project.ids for n in entries[each].get("names", ()))
        # Forks have one first commit, so it names only what has no remote.
        own = [n for n in names if not (project.remotes and n.startswith(FIRST_COMMIT))]
        if project.remotes or own:
            found[key] = Description(project.wing, list(project.remotes), own)
    return {name: Description(name, [], [name]) for name in EVERYWHERE} | found


def name_new_projects() -> None:
    for key, entry in ledger.read(projects.PAGE).items():
        if entry["remote"]:
            continue
        commit = "" if "first_commit" in entry else _first_commit(key, entry["roots"])
        if commit or "names" not in entry:
            with ledger.editing(projects.PAGE) as entries:
                names = entries[key].setdefault("names", [f"project/{os.urandom(8).hex()}"])
                # Copies of a template are separate projects here, and stay so.
                taken = {n for e in entries.values() if e["roots"] for n in e.get("names", ())}
                if commit:
                    entries[key]["first_commit"] = commit
                    names += {FIRST_COMMIT + commit} - taken


def id_here(theirs: Description, ours: dict[str, Description]) -> str:
    """Empty for a project that is new to us."""
    for names in (theirs.remotes, theirs.names):
        for key, own in ours.items():
            if not set(names).isdisjoint(own.all_names):
                return key
    spelled_otherwise = (projects.identify("", remote).id for remote in theirs.remotes)
    return next((key for key in spelled_otherwise if key in ours), "")


def adopt(theirs: Description, key: str) -> str:
    """Record another computer's project, or what it adds to ours. Returns its id here."""
    wing, entry = wing_name(theirs.wing), ledger.read(projects.PAGE).get(key)
    if key in EVERYWHERE:
        return key
    if not (entry and (entry["roots"] or entry["remote"])):
        remote = next(iter(theirs.remotes), "")
        key = key or remote or f"{wing}@{theirs.digests[0][:8]}"
        wing = entry["wing"] if entry else wing
        key = projects.register(Project(key, wing, "", remote, "", tuple(theirs.remotes))).id
    if not set(theirs.names) <= set(entry.get("names", ()) if entry else ()):
        with ledger.editing(projects.PAGE) as entries:
            names = (*entries[key].get("names", ()), *theirs.names)
            entries[key]["names"] = list(dict.fromkeys(names))
    return key


def _first_commit(key: str, roots: list[str]) -> str:
    for root in filter(os.path.isabs, roots):
        repository = find_repository(Path(root))
        if repository and repository.beginning().commit and key in projects.identify(root).ids:
            return first_commit(repository.root)
    return ""
