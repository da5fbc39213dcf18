"""Taking a secret that a chat gave away out of all else that we keep."""

from collections.abc import Callable, Collection
from contextlib import suppress

from pipeline import notices
from pipeline.archive import store
from pipeline.base.errors import UserError
from pipeline.base.files import read_private, read_small
from pipeline.base.text import decode
from pipeline.learnings import stored
from pipeline.learnings.log import places
from pipeline.notices import Notice
from pipeline.privacy import digests
from pipeline.privacy.admit import Secrets, admit_without_known_secrets
from pipeline.privacy.scope import Scope
from pipeline.scrub import scrub_together, traces_of
from pipeline.views.table import Views, ask_for_purge

LARGEST_LOG = 4 << 20  # bytes


def take_back(secrets: Secrets, scope: Scope, key: str) -> None:
    """From the chat's own project. `spread` does the rest, once the run has read its chats."""
    digests.keep(secrets.unguessable)
    if not secrets.remove:
        return
    own = (record for record in stored.read() if record.project in scope.project.ids)
    if any(record.learning.with_texts(secrets.remove) != record.learning for record in own):
        ask_for_purge()  # a prepared brief may quote the learning
        stored.rewrite(secrets.remove, scope.project.ids)
    _warn_of_log(secrets.remove, scope, key)


def spread(values: Collection[str]) -> set[str]:
    """Remove each pending secret from every session and learning. Returns the changed keys.

    With their `values` at hand, few files have to be parsed. After a crash, all are.
    """
    pending, changed, views = digests.pending(), set[str](), Views()
    may_hold = traces_of(values) if pending <= digests.digests_of(values) else None
    store.wait_for_writers()
    for key in store.stamps():
        with suppress(FileNotFoundError, store.TooNew):
            if may_hold and not may_hold(decode(read_private(store.path_of(key)))):
                continue
            with store.locked(key):
                session = store.load_or_set_aside(key)
                cleaned = session and admit_without_known_secrets(session)
                if session and cleaned and cleaned.session != session:
                    with views.removing(session, cleaned.session):
                        store.save(cleaned)
                    changed.add(key)
    ask_for_purge()
    is_known = digests.recogniser()
    stored.rewrite(lambda text: scrub_together((), [text], is_known=is_known).earlier[0])
    digests.settle(pending)
    return changed


def _warn_of_log(remove: Callable[[str], str], scope: Scope, key: str) -> None:
    with suppress(OSError, ValueError, UserError):
        log = places.log_path(scope)
        if log and remove(text := decode(read_small(log, LARGEST_LOG))) != text:
            message = (
                f"A secret from a chat also stands in {log}. "
                "Take it out there, and rotate it if the file was ever pushed."
            )
            notices.post(Notice(remove(message), key))
