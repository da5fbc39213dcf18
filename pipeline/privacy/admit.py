"""The way in: all text passes here before it is stored.

That is where exclusions, the person's markers, pauses, erasures and the scrubber are applied, so a
new source cannot forget one of them.
"""

from collections import Counter
from collections.abc import Set
from functools import cache
from typing import Literal, NamedTuple, NewType

from pipeline.archive import projects
from pipeline.archive.admitted import Admitted
from pipeline.archive.merge import merge
from pipeline.model.activity import Action
from pipeline.model.learning import Learning
from pipeline.model.marking import without_marked
from pipeline.model.project import UNASSIGNED, Project
from pipeline.model.session import Session
from pipeline.model.turns import finished
from pipeline.privacy import rereading
from pipeline.privacy.markers import keeps_chat_out, without_private
from pipeline.privacy.scope import Scope
from pipeline.privacy.targets import Target, cut, without_retellings
from pipeline.scrub import scrub, scrub_together

Refusal = Literal[
    "excluded",  # its project is
    "kept out",  # the person typed the marker, so what is archived of it must go too
    "barred",  # all of it was erased, or said during a pause
]
AdmittedLearning = NewType("AdmittedLearning", Learning)


class Admission(NamedTuple):
    admitted: Admitted
    takes_text_back: bool  # some that was archived is now known for a secret, or for the host's
    withheld: int = 0  # exchanges that wait for `reseed --reread`

    @property
    def session(self) -> Session:
        return self.admitted.session


def admit(
    read: Session,
    archived: Session | None,
    scope: Scope,
    *,
    excluded: Set[int] = frozenset(),
    dry_run: bool = False,
    reread: bool = False,
) -> Admission | Refusal:
    """What may be stored of a freshly read session, merged with its archived copy.

    `read` may have turns in place of exchanges. What is admitted may have none: it is then removed.
    `excluded` has the positions of the turns that worked in an excluded folder.
    """
    if scope.settings.excluded:
        return "excluded"
    if any(keeps_chat_out(exchange.own_words) for exchange in finished(read).exchanges):
        return "kept out"
    # A session keeps its project, although its folder may by now be gone or reused.
    settled = archived if archived and archived.project != UNASSIGNED else None
    project = settled.project if settled else scope.project.id
    read = read if scope.settings.activity else read.without_activity()
    read = read._replace(project=project, remote=read.remote or scope.project.remote, visits=())
    corrected = rereading.corrected(
        read, archived, excluded=excluded, reread=reread, dry_run=dry_run
    )
    read = _without_private(corrected.read)
    if not (read.exchanges or corrected.withheld) and corrected.archived == archived:
        return "barred"
    wing = (settled or (scope.project if dry_run else projects.register(scope.project))).wing
    read, earlier = _scrubbed(
        _with_relative_files(read._replace(wing=wing), scope.project), corrected.archived
    )
    merged = merge(earlier, read) if earlier else read
    return Admission(Admitted(merged), earlier != archived, corrected.withheld)


def admit_scrubbed_again(archived: Session) -> tuple[Admitted, Counter[str]]:
    """An archived session under today's rules, and the kinds of secret that it lost."""
    result = scrub_together(archived.texts())
    redactions = dict(Counter(archived.redactions) + result.kinds)
    return Admitted(
        archived.given_texts(result.texts)._replace(redactions=redactions)
    ), result.kinds


def admit_remains(archived: Session, target: Target) -> Admitted | None:
    """What an erase leaves of an archived session, if anything."""
    remains = cut(archived, target)[1]
    return Admitted(remains) if remains else None


def admit_learning(learning: Learning) -> AdmittedLearning:
    """A learning as it may be stored. A secret that one field gives away goes from all."""
    texts = [without_private(_as_unicode(text)) for text in learning]
    return AdmittedLearning(Learning(*map(str.strip, scrub_together(texts).texts)))


def admit_text(text: str) -> str:
    """A text from elsewhere, such as another tool's drawer, as it may be kept and shown."""
    return scrub(without_private(without_marked(text)))


def _without_private(session: Session) -> Session:
    allowed = session.with_texts(without_private)
    return allowed if allowed == session else without_retellings(allowed)


def _with_relative_files(session: Session, project: Project) -> Session:
    places = (project.root, project.main_root, session.folder)
    roots = [place.replace("\\", "/").rstrip("/").lower() + "/" for place in places if place]

    def relative(file: str) -> str:
        path = file.replace("\\", "/")
        return next((path[len(root) :] for root in roots if path.lower().startswith(root)), file)

    @cache
    def placed(action: Action) -> Action:
        if action.kind == "edit":
            return action._replace(text=relative(action.text))
        return action._replace(folder=action.folder and relative(f"{action.folder}/")[:-1])

    exchanges = (
        exchange._replace(
            files=tuple(dict.fromkeys(map(relative, exchange.files))),
            activity=tuple(map(placed, exchange.activity)),
        )
        for exchange in session.exchanges
    )
    return session._replace(exchanges=tuple(exchanges))


def _scrubbed(read: Session, archived: Session | None) -> tuple[Session, Session | None]:
    """The new reading without its secrets, and the archived copy without bare repeats of them."""
    result = scrub_together(read.texts(), archived.texts() if archived else ())
    scrubbed = read.given_texts(result.texts)._replace(
        redactions={**read.redactions, **result.kinds}
    )
    return scrubbed, archived.given_texts(result.earlier) if archived else None


def _as_unicode(text: str) -> str:
    """In an ASCII locale, the UTF-8 of a command line arrives as stray bytes."""
    try:
        return text.encode(errors="surrogateescape").decode()
    except UnicodeError:
        return text.encode(errors="replace").decode()
