"""Which project a folder belongs to, and the ledger's list of projects with their wings.

An entry never changes its id, its wing or its first remote. It gathers the later names of its
remote, and entries that have a name in common are one repository: each is an alias of the others.
So are those that a mirror knows by one of their `names`.
"""

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any
from zlib import crc32

from pipeline.archive import ledger
from pipeline.base.files import stamp
from pipeline.base.git import Remotes, Repository, find_repository, normalise_remote, resolve_remote
from pipeline.model.project import GENERAL, UNASSIGNED, Project, folder_name, wing_name
from pipeline.model.session import REDACTED

PAGE = "projects"
FIRST_COMMIT = "commit/"  # how a name in the mirror starts, if it is that; see `mirror.naming`
Entry = dict[str, Any]


def identify(folder: str, remote: str = "") -> Project:
    """The project of a chat's folder, which may be gone or on another machine. Writes nothing."""
    remote = normalise_remote(remote)
    told = Remotes(resolve_remote(remote), remote)
    if not folder:
        return _named("", told) if remote else Project(UNASSIGNED, UNASSIGNED)
    if os.path.isabs(folder):
        folder = os.path.realpath(folder)
        if repository := find_repository(Path(folder)):
            remotes = repository.remotes()
            project = _named(str(repository.main_root), remotes, repository)
            # Containers give every project the same path, so a remote outranks what is there now.
            names = {*project.remotes, *project.related}
            if not (remote and remotes.own) or names.intersection(told.own):
                related = (*project.related, *told.own)
                return project._replace(root=str(repository.root), related=related)
        if os.path.isdir(folder):
            return _named("", told) if remote else Project(GENERAL, GENERAL, folder, "", folder)
    return _named(_known_root_above(folder) or folder, told, is_gone=True)


def of_its_own(folder: str) -> Project:
    """A folder outside git that the user's settings set apart from `general`."""
    return _named(folder, Remotes())


def without_secrets(project: Project) -> Project:
    """The project as it may be recorded. That is the same one, unless its name holds a secret."""
    from pipeline.scrub import scrub  # hooks come here only for such a project

    if all(scrub(name) == name for name in (project.root, project.main_root, project.id)):
        return project
    return identify(scrub(project.main_root), scrub(project.remote))


def register(project: Project) -> Project:
    """Record a project, so that it keeps its wing. A namesake that came first keeps its own."""
    if project.id in (GENERAL, UNASSIGNED):
        return project
    entry = ledger.read(PAGE).get(project.id)
    if entry and entry["wing"] == project.wing and _updated(entry, project) == entry:
        return project
    from pipeline.scrub import scrub

    project = without_secrets(project)
    clean = project._replace(
        remote=scrub(project.remote), remotes=tuple(map(scrub, project.remotes))
    )
    with ledger.editing(PAGE) as entries:
        new = {"wing": _free_wing(project.wing, project.id, entries), "remote": "", "roots": []}
        entries[project.id] = _updated(entries.get(project.id, new), clean)
        return project._replace(wing=entries[project.id]["wing"])


def keep_up(only: str | None = None) -> None:
    """Record what has become of each checkout, or of one, so it is known after its next change."""
    from pipeline.archive import clones

    entries = ledger.read(PAGE)
    for project_id, entry in entries.items():
        for root in (each for each in entry["roots"] if only in (None, each)):
            repository = find_repository(Path(root)) if os.path.isabs(root) else None
            if not repository or str(repository.main_root) != root:
                continue
            now, is_unmet = identify(root), root not in entry.get("clones", {})
            if now.id == project_id:
                register(now)
            elif clones.is_known(entry, repository, repository.remotes()) or (
                is_unmet and clones.held_chats_of(project_id, repository, entries.get(now.id, {}))
            ):
                _join(project_id, now)
            elif is_unmet:
                with ledger.editing(PAGE) as edited:  # so that its chats are not read again
                    edited[project_id].setdefault("clones", {})[root] = {}


def known() -> dict[str, list[Project]]:
    """Every recorded project by its id, once for each of its checkouts."""
    entries = ledger.read(PAGE)
    names = _Names(entries)
    projects = {key: names.project(key) for key in entries}
    return {
        key: [
            projects[key]._replace(root=root, main_root=entry["roots"][0] if root else "")
            for root in entry["roots"] or [""]
        ]
        for key, entry in entries.items()
    }


def ids_of(project_id: str) -> tuple[str, ...]:
    """This id and its aliases."""
    page = ledger.path_of(PAGE)
    return _ids_of(project_id, f"{page} {stamp(page)}")


@lru_cache
def _ids_of(project_id: str, _version: str) -> tuple[str, ...]:
    """An import asks for each exchange."""
    entries = ledger.read(PAGE)
    return _Names(entries).project(project_id).ids if project_id in entries else (project_id,)


class _Names:
    """The ledger's entries by their remotes. Only namesakes' remotes are ever resolved."""

    def __init__(self, entries: dict[str, Entry]) -> None:
        self.entries = entries
        self.namesakes: dict[str, list[tuple[str, str]]] = {}
        for key, entry in entries.items():
            for name in _remotes_of(entry):
                self.namesakes.setdefault(name.rpartition("/")[2], []).append((key, name))

    def sharing(self, names: Iterable[str], besides: Iterable[str] = ()) -> Iterator[str]:
        """The ids of the entries that have one of these remotes, however it is spelled."""
        for name in names:
            for key, other in self.namesakes.get(name.rpartition("/")[2], ()):
                if key not in besides and (
                    name == other or {*resolve_remote(name)} & {*resolve_remote(other)}
                ):
                    yield key

    def project(self, key: str, current: tuple[str, ...] = ()) -> Project:
        ids, remotes = [key], [*current]
        for each in ids:
            remotes += _remotes_of(self.entries[each])
            ids += _unique(self.sharing(remotes, besides=ids))
            if names := set(self.entries[each].get("names", ())):
                others = (item for item in self.entries.items() if item[0] not in ids)
                ids += [twin for twin, other in others if names & {*other.get("names", ())}]
        entry = self.entries[key]
        remote = entry["remote"] or next(iter(current), "")
        return Project(key, entry["wing"], "", remote, "", _unique(remotes), tuple(ids[1:]))


def _named(
    root: str, remotes: Remotes, repository: Repository | None = None, *, is_gone: bool = False
) -> Project:
    """With the id and the wing that the ledger has for it, or else with new ones."""
    entries = ledger.read(PAGE)
    names, related = _Names(entries), _unique((remotes.written, *remotes.others))
    if found := next(_recorded_as(root, remotes, repository, names, is_gone), None):
        project = names.project(found, remotes.own)
        return project._replace(root=root, main_root=root, related=related)
    remote = next(iter(remotes.own), "")
    related += repository.sources() if repository else ()
    project = Project(remote or root, "", root, remote, root, remotes.own, (), related)
    if project.id in entries and repository:  # another repository had this folder before
        project = project._replace(id=f"{root}#{crc32(str(repository.made()).encode()):08x}")
    gap = REDACTED.lower()  # as it is in a remote
    starts = tuple(key.partition(gap)[0] for key in map(str.lower, entries) if gap in key)
    if project.id.lower().startswith(starts) and (clean := without_secrets(project)).id in entries:
        return project._replace(id=clean.id, wing=clean.wing)
    return project._replace(wing=_free_wing(_own_wing(root or remote), project.id, entries))


def _recorded_as(
    root: str, remotes: Remotes, repository: Repository | None, names: _Names, is_gone: bool
) -> Iterator[str]:
    """The ids that it may have in the ledger, the best evidence first."""
    entries = names.entries
    yield from (key for key, entry in entries.items() if entry["remote"] == remotes.written != "")
    yield from names.sharing(remotes.own)
    from pipeline.archive import clones  # most hooks have their answer by now

    for key, entry in reversed(entries.items()):
        if repository and clones.is_known(entry, repository, remotes):
            yield key
    for key, entry in reversed(entries.items()):
        # A folder that now holds a clone of something else is no longer the old project.
        is_same_kind = not entry["remote"] or (is_gone and not remotes.own)
        if is_same_kind and root in entry["roots"] and not clones.has_left(entry, repository):
            yield key
    if repository and not remotes.own:
        first = repository.beginning()
        yield from (key for key, entry in entries.items() if clones.has_moved(entry, first))
        yield from _known_from_elsewhere(repository, entries)
    for key, entry in entries.items():
        # claude-mem knows a project by a bare name, which the first repository so called takes.
        is_bare_name = entry["roots"] == [key] == [folder_name(key)] and not entry["remote"]
        if is_bare_name and entry["wing"] == _own_wing(root or remotes.written):
            yield key


def _known_from_elsewhere(repository: Repository, entries: dict[str, Entry]) -> Iterator[str]:
    """Git is asked only while a mirror has brought a project that has no folder here."""
    names = {
        name: key
        for key, entry in entries.items()
        if not (entry["roots"] or entry["remote"])
        for name in entry.get("names", ())
        if name.startswith(FIRST_COMMIT)
    }
    if names and repository.beginning().commit:
        from pipeline.base.branches import first_commit

        yield from filter(None, [names.get(FIRST_COMMIT + first_commit(repository.root))])


def _join(project_id: str, now: Project) -> None:
    """Give an entry the clone that is now in its folder, and so the remote that this has."""
    entries = ledger.read(PAGE)
    if now.id in entries:
        register(now._replace(remotes=(*now.remotes, *_remotes_of(entries[project_id]))))
    register(now._replace(id=project_id, wing=entries[project_id]["wing"]))


def _updated(entry: Entry, project: Project) -> Entry:
    """The entry with what this checkout adds to it."""
    before = _remotes_of(entry)
    entry = entry | {
        "remote": entry["remote"] or project.remote,
        "roots": list(_unique((*entry["roots"], project.main_root, project.root))),
        "remotes": list(_unique((*before, *project.remotes))),
    }
    repository = find_repository(Path(project.root)) if os.path.isabs(project.root) else None
    if not repository or str(repository.main_root) != project.main_root:
        return entry
    from pipeline.archive import clones

    remote = next(iter(project.remotes), "") if repository.remote else ""
    return clones.noted(entry, repository, remote, is_new_remote=remote not in before)


def _remotes_of(entry: Entry) -> tuple[str, ...]:
    return _unique((entry["remote"], *entry.get("remotes", ())))


def _unique(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))


def wing_of_namesake(wing: str, project_id: str) -> str:
    """For a project whose own wing is taken."""
    return f"{wing}_{crc32(project_id.encode(errors='replace')):08x}"


def _own_wing(place: str) -> str:
    return wing_name(folder_name(place))


def _free_wing(wing: str, project_id: str, entries: dict[str, Entry]) -> str:
    taken = {entry["wing"] for key, entry in entries.items() if key != project_id}
    if wing in taken or wing in (GENERAL, UNASSIGNED):
        return wing_of_namesake(wing, project_id)
    return wing


def _known_root_above(folder: str) -> str:
    roots = (root for entry in ledger.read(PAGE).values() for root in entry["roots"])
    # Chats that were started in a home folder do not make a project of all below it.
    above = (
        root
        for root in roots
        if folder.startswith((f"{root}/", f"{root}\\"))
        and not re.fullmatch(r"(?i)(\w:)?([\\/](home|users|root)([\\/][^\\/]+)?)?[\\/]?", root)
    )
    return max(above, key=len, default="")
