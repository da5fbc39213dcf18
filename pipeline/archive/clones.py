"""Whether a repository is the one that a project's entry recorded, where its remote cannot say.

An entry notes each clone under its folder: when its `.git` was made, when its reflog began, and
its remote. Entries from the first release have only their folders.
"""

import os
from pathlib import Path
from typing import Any

from pipeline.base import times
from pipeline.base.git import Beginning, Remotes, Repository, find_repository

Entry = dict[str, Any]


def noted(entry: Entry, repository: Repository, remote: str, *, is_new_remote: bool) -> Entry:
    """The entry, with this clone as it is now."""
    root, clones = str(repository.main_root), entry.get("clones", {})
    first = repository.beginning()
    clone = {"made": repository.made(), "began": first.time, "remote": remote}
    entry = entry | {"clones": clones | {root: clone}}
    if remote and (is_new_remote or entry.get("latest") == clones.get(root, {}).get("remote")):
        entry["latest"] = remote
    if first.commit and not remote:
        entry["birthmark"] = first.commit
    return entry


def is_known(entry: Entry, repository: Repository, remotes: Remotes) -> bool:
    """Whether the entry has met this very `.git`, under whatever remote and in whatever folder."""
    root, clones = str(repository.main_root), entry.get("clones", {})
    if root in entry["roots"] and entry["remote"] in remotes.others:
        return True  # an `origin` was added beside it
    if root in entry["roots"] and root not in clones:
        is_its_source = entry["remote"] in repository.sources()
        return is_its_source or _began_as(entry, repository.beginning())
    made = repository.made() if clones else 0
    places = [place for place, clone in clones.items() if made and clone.get("made") == made]
    if not places:
        return False
    clone, first = clones[root if root in places else places[-1]], repository.beginning()
    originals = filter(None, map(find_repository, map(Path, places)))
    is_copy = root not in places and any(each.made() == made for each in originals)
    # A time in whole seconds may be one that an image or an archive gave to all its files.
    is_chance = made % 10**9 == 0 and clone["began"] != first.time
    # Clones of a template that each get a remote of their own do not become one project.
    has_parted = remotes.own and clone["remote"] not in ("", entry.get("latest"))
    # Without a commit, its remote is all that a repository is.
    is_empty = entry["remote"] and remotes.own and not first.commit
    return not (is_copy or is_chance or has_parted or is_empty)


def has_left(entry: Entry, repository: Repository | None) -> bool:
    """Whether the entry's repository has given its folder to this one."""
    if not repository:
        return False
    clone, first = entry.get("clones", {}).get(str(repository.main_root)), repository.beginning()
    if clone is None:
        return first.is_first and entry.get("birthmark", first.commit) != first.commit
    return clone.get("made") != repository.made() and not _began_as(entry, first)


def has_moved(entry: Entry, first: Beginning) -> bool:
    """While the old folder is there, a repository that began alike is a copy of it."""
    return _began_as(entry, first) and not any(map(os.path.exists, entry["roots"]))


def held_chats_of(project_id: str, repository: Repository, its_entry: Entry) -> bool:
    """For an entry that noted no clone: whether this one was in the folder during its chats."""
    from pipeline.archive import store

    root, status = repository.main_root, os.stat(repository.main_root)
    was_elsewhere = its_entry.get("roots", [])[:1] not in ([], [str(root)])
    was_renamed = status.st_ctime_ns > status.st_mtime_ns
    is_as_cloned = repository.remote in repository.sources()
    if was_elsewhere or was_renamed or is_as_cloned or not (made := repository.made()):
        return False
    since = times.normalise(made // 10**6)
    return any(
        session.project == project_id
        and session.started > since
        and Path(os.path.realpath(session.folder)).is_relative_to(root)
        for session in store.sessions()
    )


def _began_as(entry: Entry, first: Beginning) -> bool:
    began = {clone.get("began") for clone in entry.get("clones", {}).values()}
    return entry.get("birthmark") == first.commit and (not began or first.time in began)
