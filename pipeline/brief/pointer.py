"""The brief's last line: how the host that gets it can ask for more. Hooks load this."""

import os
import sys
from pathlib import Path

from pipeline.archive import ledger
from pipeline.base import folders
from pipeline.hosts import HOSTS
from pipeline.privacy.scope import Scope


def to_more(scope: Scope, host: str) -> str:
    """Each wording has our name in it, by which `without_marked` knows this line."""
    if host in HOSTS and _has_our_server(scope, host):
        return "For more, call palace-keeper's `recall` tool, or `read_session` with an id."
    program = _program() if host else "palace-keeper"
    return f'For more, run `{program} recall "WORDS"`, or the same with `show ID`.'


def _has_our_server(scope: Scope, host: str) -> bool:
    """A hook proves nothing: hosts read each other's hook files, and not each other's servers."""
    places = ledger.read("installed").get("places", {})
    if host in places.get("user", {}).get("hosts", ()):
        return True
    for root in (scope.project.root, scope.project.main_root):
        if host in places.get(root, {}).get("hosts", ()):
            return any(
                map(os.path.isfile, HOSTS[host].setup(Path(scope.project.root)).server_files)
            )
    return False


def _program() -> str:
    """An editor's PATH rarely has us."""
    if os.path.isfile(launcher := folders.launcher()):
        return f"~/{launcher.parent.name}/{launcher.name}"
    beside = Path(sys.executable).with_name("palace-keeper")
    if not (beside.is_file() or beside.with_suffix(".exe").is_file()):
        return "palace-keeper"
    return f'"{beside.as_posix()}"' if " " in str(beside) else beside.as_posix()
