"""A new chat's brief, for its likeliest branches, kept until anything behind it changes.

Loading and running the code that composes one takes longer than starting Python. So the worker
composes it after each reply, and the hook mostly just checks that it still holds.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from pipeline import __version__
from pipeline.base import folders, locks
from pipeline.base.files import delete, files_in, short_name, stamp, write_private
from pipeline.brief import INSTRUCTION_FILES, Given, pointer
from pipeline.privacy.scope import Scope, visible_projects
from pipeline.views import prepared

OTHER_BRANCHES = 3  # the latest, to which the person may go back
_PREFIX = "brief-"


def load(scope: Scope, host: str, key: str = "") -> Given | None:
    """Not for a session that it tells of: a chat is not briefed on itself."""
    with suppress(OSError, ValueError, TypeError, LookupError):
        inputs, branches, briefs = json.loads(_path(scope).read_bytes())
        if (branch := scope.branch()) not in branches:
            from pipeline.brief import lineage

            branch = lineage.of(scope.project.root, branch, branches).name
        sessions, fields = briefs[branch]
        if key not in sessions and inputs == _inputs(scope, host):
            return Given(*fields)
    return None


def prepare(scope: Scope, host: str) -> None:
    from pipeline.brief import lineage
    from pipeline.brief.composing import compose, known_branches
    from pipeline.brief.lineage import NEW_BRANCH, Lineage
    from pipeline.views.index.statements import TRUNKS

    inputs, branches = _inputs(scope, host), known_branches(scope)
    names = (scope.branch(), *branches[:OTHER_BRANCHES])
    likely = [lineage.of(scope.project.root, name, branches) for name in names]
    trunk = next(name for name in branches if name and name in TRUNKS)
    parents = {"", trunk, likely[0].branch} - {NEW_BRANCH}
    briefs = {}
    for each in {*likely, *(Lineage(NEW_BRANCH, parent) for parent in parents)}:
        brief = compose(scope, branch=each, host=host)
        briefs[each.name] = sorted({line.key for line in brief.lines if line.key}), brief.given
    write_private(_path(scope), json.dumps([inputs, branches, briefs]), durable=False)
    # `erase` and `scrub` delete this file with the index's old pages, and may just have done so.
    if locks.is_held("index") or inputs != _inputs(scope, host):
        delete(_path(scope))


def _inputs(scope: Scope, host: str) -> list[object]:
    """All that `compose` reads. A test fails if it opens a file that is not watched here."""
    log = Path(scope.project.root, scope.settings.learnings_file)
    return [
        __version__,
        time.strftime("%z"),
        crc32(repr((scope, sorted(visible_projects(scope)))).encode()),
        _is_loaded(log, scope, host),
        pointer.to_more(scope, host),
        *map(stamp, (*_own_files(), folders.identity(), log)),
        *(stamp(f"{scope.project.root}/{name}") for name in INSTRUCTION_FILES),
    ]


def _own_files() -> list[Path]:
    ledger, logs = folders.archive() / "ledger", folders.derived() / "learnings" / "logs"
    index = filter(_is_input, files_in(prepared.folder()))
    return [*index, *files_in(ledger), *files_in(logs)]


def _is_input(path: Path) -> bool:
    """Readers of the index make its `-shm` file, and an empty `-wal`."""
    if path.name.endswith("-wal"):
        return stamp(path).split(":")[1:2] not in ([], ["0"])
    return not (path.name.startswith((_PREFIX, ".")) or path.name.endswith("-shm"))


def _is_loaded(log: Path, scope: Scope, host: str) -> bool:
    if not os.path.isfile(log):
        return False
    from pipeline.learnings.log.places import is_loaded_in_this_chat

    return is_loaded_in_this_chat(Path(os.path.realpath(log)), Path(scope.project.root), host)


def _path(scope: Scope) -> Path:
    return prepared.folder() / f"{_PREFIX}{short_name(os.fsencode(scope.project.root))}.json"
