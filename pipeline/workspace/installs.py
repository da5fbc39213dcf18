"""The ledger's page on where we are installed, and on how to undo that exactly.

It never holds a copy of a user's file, which may have secrets in it.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.archive import ledger, projects

PAGE = "installed"
USER = "user"

Nested = Mapping[str, Mapping[str, Any]]


class Install(NamedTuple):
    hosts: Sequence[str] = ()
    palace_access: str = ""  # only if the user asked for one
    # As they were then: a variable such as CLAUDE_CONFIG_DIR may be gone by the uninstall.
    hook_files: Mapping[str, str] = {}  # path -> shape
    server_files: Mapping[str, str] = {}  # path -> key


class Installs(NamedTuple):
    places: dict[str, Install]  # by USER or a workspace's path
    undo: dict[str, dict[str, Any]]  # by file: see `JsonConfig`
    empty_folders: frozenset[str]  # the user's own, which an uninstall must not tidy away
    notes: Mapping[str, Mapping[str, Any]] = {}  # by kind and then by file: see `Plan.note`

    def joined(self, later: "Installs") -> "Installs":
        """All that either knows: the record to hold while files change from one to the other."""
        return Installs(
            self.places | later.places,
            _joined(self.undo, later.undo),
            self.empty_folders | later.empty_folders,
            _joined(self.notes, later.notes),
        )


def _joined(first: Nested, second: Nested) -> dict[str, dict[str, Any]]:
    return {key: {**first.get(key, {}), **second.get(key, {})} for key in {**first, **second}}


def place_of(workspace: Path | None) -> str:
    return str(workspace) if workspace else USER


def workspace_of(place: str) -> Path | None:
    return None if place == USER else Path(place)


def read() -> Installs:
    page = ledger.read(PAGE)
    places = {place: Install(**entry) for place, entry in page.get("places", {}).items()}
    empty_folders = frozenset(page.get("empty_folders", ()))
    return Installs(places, page.get("undo", {}), empty_folders, page.get("notes", {}))


def save(installs: Installs) -> None:
    with ledger.editing(PAGE) as page:
        page["places"] = {place: entry._asdict() for place, entry in installs.places.items()}
        page["undo"] = {path: undo for path, undo in installs.undo.items() if undo}
        page["empty_folders"] = sorted(installs.empty_folders)
        page["notes"] = {kind: files for kind, files in installs.notes.items() if files}


def captured_projects(*also: str) -> frozenset[str] | None:
    """The ids of the projects whose history may be taken in unasked; None for all.

    Someone who set up single workspaces has not asked us to read their other projects' chats.
    """
    places = read().places
    if not places or USER in places:
        return None
    return frozenset(projects.identify(folder).id for folder in (*places, *also))


def installed_hosts() -> dict[str, list[str]]:
    """For each host that is set up, "user" and the paths of the workspaces."""
    found: dict[str, list[str]] = {}
    for place, install in read().places.items():
        for host in install.hosts:
            found.setdefault(host, []).append(place)
    return found
