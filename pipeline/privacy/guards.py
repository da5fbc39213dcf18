"""Exclusion and isolation that outlast what they were read from.

A settings file is gone when an older branch is checked out or its folder is deleted, and a pattern
stops matching when a remote is changed. Neither is a decision to let the project in.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pipeline import settings
from pipeline.archive import ledger, projects
from pipeline.base.errors import UserError
from pipeline.base.files import short_name
from pipeline.base.git import Repository, find_repository
from pipeline.base.text import users_text
from pipeline.model.project import Project
from pipeline.settings import GUARDS, REPOSITORY_FILE, REPOSITORY_FILES, Settings, layers

PAGE = "guards"
_FIELDS = {"exclude": "excluded", "isolated": "isolated"}

# Under "files", for each folder of each clone: its `guards`, and the `branches` that had them.
# Under "remotes", for each excluded clone: checksums of the patterns that its remotes matched.
# Under "elsewhere", the ids of the projects that are isolated on another computer.
Records = dict[str, Any]


def applied(records: Records, chosen: Settings, project: Project, places: list[str]) -> Settings:
    """The settings, with what is remembered of these folders."""
    for record in records.get("files", {}).values():
        for guard in _held(record, project) if record["place"] in places else ():
            if not getattr(chosen, _FIELDS[guard]):
                change: dict[str, Any] = {_FIELDS[guard]: True}
                warnings = (*chosen.warnings, *_reminder(record["place"], guard))
                chosen = chosen._replace(**change, warnings=warnings)
    if not set(project.ids).isdisjoint(records.get("elsewhere", ())):
        chosen = chosen._replace(isolated=True)
    if not chosen.excluded and (matched := records.get("remotes")):
        marks = {mark for each in _repositories(places) for mark in matched.get(_name(each), ())}
        if marks.intersection(map(_checksum, chosen.excluding())):
            reminder = (
                f"{project.root} stays excluded: your settings exclude the remote that it had. "
                "To let it in, change `exclude`, or clone it anew."
            )
            chosen = chosen._replace(excluded=True, warnings=(*chosen.warnings, reminder))
    return chosen


def surveyed(project: Project, places: list[str], *, remember: bool, ask_git: bool) -> Records:
    """The records, brought up to date for these folders by what they and git say now."""
    records = ledger.read(PAGE)
    found = _files(places, records.get("files", {}), ask_git)
    updated = _with_remotes(_with_files(records, found), project)
    if remember and updated != records:
        from pipeline.scrub import scrub

        # A folder with a secret in its name is not written down, so git is asked of it each time.
        names = {key: f"{key} {record['project']}" for key, record in found.items() if record}
        found |= {key: None for key, name in names.items() if scrub(name) != name}
        with ledger.editing(PAGE) as entries:
            entries.update(_with_remotes(_with_files(entries, found), project))
    return updated


def set_isolated_elsewhere(ids: list[str]) -> None:
    with ledger.editing(PAGE) as entries:
        if ids or "elsewhere" in entries:
            entries["elsewhere"] = ids


def places() -> list[str]:
    return [record["place"] for record in ledger.read(PAGE).get("files", {}).values()]


def _held(record: dict[str, Any], project: Project) -> list[str]:
    """On a branch that had the file, its absence is the person's doing. So is a plain `false`."""
    place = record["place"]
    repository = find_repository(Path(place))
    if record["made"] != (repository.made() if repository else 0) or not os.path.isdir(place):
        return list(record["guards"]) if record["project"] in project.ids else []
    if not repository or repository.branch() in record["branches"]:
        return []
    return [guard for guard in record["guards"] if guard not in settings.of_folder(place)]


def _reminder(place: str, guard: str) -> Iterator[str]:
    if os.path.isdir(place):
        yield (
            f"{place} stays {_FIELDS[guard]}, as its settings on another branch say. To end that, "
            f"write `{guard}: false` in its {REPOSITORY_FILE}."
        )


def _files(places: list[str], before: Records, ask_git: bool) -> dict[str, dict[str, Any] | None]:
    """A record for each folder that has guards, and None for each that is known to have none."""
    by_repository: dict[Repository | None, list[str]] = {}
    for place in dict.fromkeys(map(os.path.realpath, filter(os.path.isabs, places))):
        if os.path.isdir(place):
            by_repository.setdefault(find_repository(Path(place)), []).append(place)
    found: dict[str, dict[str, Any] | None] = {}
    for repository, folders in by_repository.items():
        newer: dict[str, set[str]] | None = {}
        if repository:
            newer = _on_other_branches(repository, folders) if ask_git else None
        made, branch = (repository.made(), repository.branch()) if repository else (0, "")
        for place in folders:
            key, said = f"{made} {place}", settings.of_folder(place)
            earlier = before.get(key, {"guards": [], "branches": []})
            if newer is not None:
                elsewhere = newer.get(place, set())
            else:
                elsewhere = set() if branch in earlier["branches"] else set(earlier["guards"])
            guards = [guard for guard in GUARDS if said.get(guard, guard in elsewhere)]
            here = {branch} if all(map(said.get, guards)) else set()
            branches = sorted({*earlier["branches"]} - {branch} | here)
            record = {"place": place, "made": made, "guards": guards, "branches": branches}
            found[key] = record | {"project": _project_at(place)} if guards else None
    return found


def _project_at(place: str) -> str:
    project = projects.identify(place)
    return project.id if find_repository(Path(place)) else projects.of_its_own(place).id


def _on_other_branches(repository: Repository, folders: list[str]) -> dict[str, set[str]] | None:
    from pipeline.base.branches import newer_versions

    files = {
        Path(folder, name).relative_to(repository.root).as_posix(): folder
        for folder in folders
        for name in REPOSITORY_FILES
    }
    versions = newer_versions(repository.root, list(files), layers.LARGEST["repository-settings"])
    if versions is None:
        return None
    guards: dict[str, set[str]] = {}
    for file, contents in versions.items():
        for content in contents:
            with suppress(UserError):  # it is reported where that branch is checked out
                said = layers.of_text(users_text(content, file), "repository-settings", file)
                guards.setdefault(files[file], set()).update(filter(said.get, GUARDS))
    return guards


def _with_files(records: Records, found: dict[str, dict[str, Any] | None]) -> Records:
    files = {key: record for key, record in (records.get("files", {}) | found).items() if record}
    return records | {"files": files} if files or "files" in records else records


def _with_remotes(records: Records, project: Project) -> Records:
    repository = find_repository(Path(project.root)) if os.path.isabs(project.root) else None
    if not (repository and repository.made() and (patterns := settings.load().excluding())):
        return records
    from pipeline.settings.patterns import matches

    names, known = [*project.remotes, *project.related], records.get("remotes", {})
    marks = {_checksum(pattern) for pattern in patterns if matches(pattern, [], names)}
    marks.update(known.get(_name(repository), ()))
    return records | {"remotes": known | {_name(repository): sorted(marks)}} if marks else records


def _repositories(places: Iterable[str]) -> Iterator[Repository]:
    roots = (Path(place) for place in places if os.path.exists(os.path.join(place, ".git")))
    return filter(None, map(find_repository, roots))


def _name(repository: Repository) -> str:
    """A time in whole seconds may be that of other clones too."""
    made = repository.made()
    return str(made) if made % 10**9 else f"{made} {_checksum(str(repository.main_root))}"


def _checksum(text: str) -> str:
    return short_name(text.encode(errors="replace"))
