"""The table of views, and what is done to all of them: derive, remove, purge and discard."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pipeline.archive import store
from pipeline.base import folders
from pipeline.base.files import stamp, write_private
from pipeline.model.session import Session
from pipeline.views import View
from pipeline.views.dictations import Dictations
from pipeline.views.index import Index
from pipeline.views.palace.view import Segments
from pipeline.views.prepared import PreparedTexts
from pipeline.views.vectors import Vectors

# A view comes after those that it is made from.
VIEWS: tuple[type[View], ...] = (Segments, Dictations, Index, Vectors, PreparedTexts)


class Derived(NamedTuple):
    """What was last made of a session."""

    stamp: str  # of its file, then
    files: list[str]


class Views:
    """Every view, for one run."""

    SETTINGS = ("extract", "exclude", "projects", "palace")  # those that views depend on

    def __init__(self) -> None:
        self.views = [view() for view in VIEWS]

    def versions(self) -> dict[str, int]:
        return {type(view).__name__: view.VERSION for view in self.views}

    def derive(self, key: str, earlier: Derived | None = None) -> list[str]:
        """Put a session into every view. Returns the files that they have for it alone."""
        with store.locked(key):
            mark = store.stamps([key]).get(key, "")
            if not (session := store.load_or_set_aside(key)):
                return []
            growth = store.growth_to(mark)
            if not (earlier and growth and growth.unchanged and growth.before == earlier.stamp):
                return [str(file) for view in self.views for file in view.put(session, mark)]
            new = (str(file) for view in self.views for file in view.extend(session, growth))
            return list(dict.fromkeys((*earlier.files, *new)))

    def is_current(self, keys: Collection[str] | None = None) -> bool:
        return not _purge_note().exists() and all(view.is_current(keys) for view in self.views)

    def update(self, keys: Collection[str] | None = None) -> None:
        """Finish deriving these sessions, or all, and purge if text has left the archive."""
        if answered := stamp(_purge_note()):
            for view in self.views:
                view.purge()
            if stamp(_purge_note()) == answered:  # else more was removed meanwhile
                _purge_note().unlink(missing_ok=True)
        for view in self.views:
            view.update(keys)

    @contextmanager
    def removing(self, session: Session, remains: Session | None) -> Iterator[None]:
        """Change the archive in this block, under the session's lock. No crash skips a view."""
        ask_for_purge()
        for view in self.views:
            view.remove(session, remains)
        yield
        ask_for_purge()  # another process may have purged while the archive still had the text

    def remove_orphans(self, is_unwanted: Callable[[str], bool]) -> None:
        for view in self.views:
            view.remove_orphans(is_unwanted)

    def discard(self) -> None:
        for view in self.views:
            view.discard()


def ask_for_purge() -> None:
    write_private(_purge_note(), "", durable=False)


def _purge_note() -> Path:
    return folders.derived() / "index-needs-purging"
