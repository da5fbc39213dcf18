"""The sessions in which a person dictated a learning that is not filed yet: an empty file each."""

from collections.abc import Collection
from pathlib import Path

from pipeline.archive import store
from pipeline.base import folders
from pipeline.base.files import delete, write_private
from pipeline.base.locks import lock
from pipeline.learnings import triggers
from pipeline.model.session import Session
from pipeline.views import View


class Dictations(View):
    VERSION = 1

    def put(self, session: Session, stamp: str) -> list[Path]:
        if any(triggers.dictated_in(exchange.own_words) for exchange in session.exchanges):
            write_private(_folder() / session.key, "", durable=False)
        return []

    def extend(self, session: Session, growth: store.Growth) -> list[Path]:
        latest = session.exchanges[growth.unchanged :]
        return self.put(session._replace(exchanges=latest), growth.after)

    def remove(self, session: Session, remains: Session | None) -> None:
        if not remains:
            delete(_folder() / session.key)

    def purge(self) -> None:
        """Its files hold no text."""

    def discard(self) -> None:
        for key in waiting():
            delete(_folder() / key)


def waiting(keys: Collection[str] | None = None) -> list[str]:
    """The keys of those among these sessions, or among all."""
    found = (f"{path.parent.name}/{path.name}" for path in _folder().glob("*/[!.]*"))
    return sorted(key for key in found if keys is None or key in keys)


def file(keys: Collection[str] | None = None) -> list[str]:
    """Save what was dictated in these sessions, or in all. Returns what the person should know."""
    if not waiting(keys):
        return []
    from pipeline.learnings import dictation  # with the parser, the comparison and the scrubber

    with lock("instructions"):
        unfiled = waiting(keys)
        before = store.stamps(unfiled)
        warnings, unfinished = dictation.file_all(store.sessions(unfiled))
        for key in set(unfiled) - unfinished:
            with store.locked(key):
                if store.stamps([key]).get(key) == before.get(key):
                    delete(_folder() / key)
    return warnings


def _folder() -> Path:
    return folders.derived() / "learnings" / "dictated"
