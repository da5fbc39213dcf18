"""The `instructions` step: file what people dictated in chats, and read the logs that changed.

The modules that parse, compare and scrub are imported only once there is work for them.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pipeline.archive import projects, store
from pipeline.base import folders
from pipeline.base.errors import UserError, describe
from pipeline.base.files import write_private
from pipeline.base.locks import lock
from pipeline.learnings import triggers, upkeep
from pipeline.learnings.log import places, snapshot
from pipeline.privacy.scope import scope_of


def is_current(keys: Iterable[str] | None = None) -> bool:
    keys = None if keys is None else list(keys)
    return not _unread(keys) and all(map(snapshot.is_current, _logs(keys)))


def update(keys: Iterable[str] | None = None) -> list[str]:
    """Bring these sessions, or all, and their logs up to date. Returns warnings."""
    keys = None if keys is None else list(keys)
    with lock("instructions"):
        unread = _unread(keys)
        candidates = sorted(filter(_may_hold_a_trigger, unread))
        warnings, unfinished = _file(candidates) if candidates else ([], set())
        for key in unread.keys() - unfinished:
            write_private(_receipt(key), unread[key], durable=False)
    for log in _logs(keys):
        if not snapshot.is_current(log):
            warnings += _prepare(log)
    return list(dict.fromkeys(warnings))


def _unread(keys: list[str] | None) -> dict[str, str]:
    return {key: mark for key, mark in store.stamps(keys).items() if _last_read(key) != mark}


def _last_read(key: str) -> str:
    with suppress(OSError, ValueError):
        return _receipt(key).read_bytes().decode()
    return ""


def _receipt(key: str) -> Path:
    """A file for each session, so that a capture's cost does not grow with the archive."""
    return folders.derived().joinpath("learnings", "read", key)


def _may_hold_a_trigger(key: str) -> bool:
    return triggers.may_be_in(places.content_of(store.path_of(key)) or b"")


def _file(keys: list[str]) -> tuple[list[str], set[str]]:
    """Returns warnings, and the sessions that have to be read again."""
    from pipeline.learnings import dictated

    warnings: list[str] = []
    unfinished = set()
    before, now = dictated.already_filed(), dict[str, str]()
    found = [d for session in store.sessions(keys) for d in dictated.dictations(session)]
    for dictation in sorted(found, key=lambda dictation: dictation.time):
        key, positions = dictation.session.key, dictated.positions(dictation)
        # A host may give one time to several prompts, so a session does not block itself.
        if positions & before or any(now.get(position, key) != key for position in positions):
            continue
        if dictated.is_being_answered(dictation):
            unfinished.add(key)
            continue
        try:
            warnings += dictated.file(dictation)
            now |= dict.fromkeys(positions, key)
        except (UserError, OSError) as error:
            unfinished.add(key)
            warnings.append(f"A learning from {key} is not saved yet. {describe(error)}")
    return warnings, unfinished


def _logs(keys: list[str] | None) -> list[Path]:
    if keys is None:
        checkouts = (project for known in projects.known().values() for project in known)
        roots = {project.root for project in checkouts}.union(upkeep.adopted_roots())
    else:
        roots = {session.folder for session in store.sessions(keys)}
    logs = set()
    for root in filter(os.path.isdir, roots):
        with suppress(UserError):  # broken settings are reported where they are needed
            scope = scope_of(root)
            if not scope.settings.excluded and (log := places.log_path(scope)):
                logs.add(log)
    return sorted(filter(os.path.isfile, logs))


def _prepare(log: Path) -> list[str]:
    from pipeline.learnings.log import logfile

    try:
        logfile.prepare(logfile.read(log))
    except (UserError, OSError) as error:
        return [describe(error)]
    return []
