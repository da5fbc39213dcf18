"""A new chat's brief, kept until anything that it was made from changes.

Loading and running the code that composes one takes longer than starting Python. So the worker
composes it after each reply, and the hook mostly just checks that it still holds.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

from pipeline import __version__, folders, locks
from pipeline.files import stamp, write_private
from pipeline.hook.payload import Given
from pipeline.scope import Scope, visible_projects

if TYPE_CHECKING:
    from pipeline.recall.brief import Brief

_PREFIX = "brief-"


def kept(scope: Scope, host: str, key: str = "") -> Given | None:
    """Not for a session that it tells of: a chat is not briefed on itself."""
    with suppress(OSError, ValueError, TypeError):
        inputs, sessions, fields = json.loads(_path(scope).read_bytes())
        return Given(*fields) if key not in sessions and inputs == _inputs(scope, host) else None
    return None


def composed(scope: Scope, host: str, key: str, *, after_compaction: bool = False) -> Given:
    brief = _compose(scope, host, key, after_compaction)
    return Given(brief.text, brief.notice, brief.ids)


def prepare(scope: Scope, host: str) -> None:
    inputs, brief = _inputs(scope, host), _compose(scope, host, "", False)
    sessions = sorted({line.key for line in brief.lines if line.key})
    fields = Given(brief.text, brief.notice, brief.ids)
    write_private(_path(scope), json.dumps([inputs, sessions, fields]), durable=False)
    # `erase` and `scrub` delete this file with the index's old pages, and may just have done so.
    if locks.is_held("index") or inputs != _inputs(scope, host):
        _path(scope).unlink(missing_ok=True)


def _compose(scope: Scope, host: str, key: str, after_compaction: bool) -> "Brief":
    from pipeline.recall.brief import compose

    return compose(
        scope, branch=scope.branch(), host=host, session_key=key, after_compaction=after_compaction
    )


def _inputs(scope: Scope, host: str) -> list[object]:
    index = _index_folder()
    log = Path(scope.project.root, scope.settings.learnings_file)
    files = [
        *(index / name for name in _names(index) if _is_input(index / name)),
        *(folder / name for folder in _other_folders() for name in _names(folder)),
        Path.home() / ".mempalace" / "identity.txt",
        log,
    ]
    return [
        __version__,
        time.strftime("%Y-%m-%d %z"),
        crc32(repr((scope, sorted(visible_projects(scope)))).encode()),
        scope.branch(),
        _is_loaded(log, scope, host),
        *map(stamp, files),
    ]


def _is_input(path: Path) -> bool:
    """Readers of the index make its `-shm` file, and an empty `-wal`."""
    if path.name.endswith("-wal"):
        return stamp(path).split(":")[1:2] not in ([], ["0"])
    return not (path.name.startswith((_PREFIX, ".")) or path.name.endswith("-shm"))


def _is_loaded(log: Path, scope: Scope, host: str) -> bool:
    if not os.path.isfile(log):
        return False
    from pipeline.learnings.loading import is_loaded_in_this_chat

    return is_loaded_in_this_chat(Path(os.path.realpath(log)), Path(scope.project.root), host)


def _names(folder: Path) -> list[str]:
    with suppress(OSError):
        return sorted(os.listdir(folder))
    return []


def _other_folders() -> list[Path]:
    return [folders.archive() / "ledger", folders.derived() / "learnings" / "logs"]


def _index_folder() -> Path:
    return folders.derived() / "index"


def _path(scope: Scope) -> Path:
    return _index_folder() / f"{_PREFIX}{crc32(os.fsencode(scope.project.root)):08x}.json"
