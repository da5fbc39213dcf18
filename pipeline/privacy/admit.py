"""The way in: all text passes here before it is stored.

That is where exclusions, the person's markers, pauses, erasures and the scrubber are applied, so a
new source cannot forget one of them.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple, NewType

from pipeline.archive import projects
from pipeline.archive.admitted import Admitted
from pipeline.archive.merge import merge
from pipeline.model.activity import Action
from pipeline.model.learning import Learning
from pipeline.model.marking import without_marked
from pipeline.model.project import UNASSIGNED, Project
from pipeline.model.session import Exchange, Session
from pipeline.model.turns import finished
from pipeline.privacy import activity, digests, markers, reconciling, rereading, sealed
from pipeline.privacy.erasures import Erasures
from pipeline.privacy.markers import keeps_chat_out, without_private
from pipeline.privacy.scope import Scope
from pipeline.privacy.targets import Target, cut, without_retellings
from pipeline.scrub import scrub_together

Refusal = Literal[
    "excluded",  # its project is
    "kept out",  # the person typed the marker, so what is archived of it must go too
    "barred",  # all of it was erased, or said during a pause
]
AdmittedLearning = NewType("AdmittedLearning", Learning)


class Secrets(NamedTuple):
    """Those that a chat gave away. They are never written."""

    unguessable: frozenset[str]
    remove: Callable[[str], str] | None  # takes all of them out of another text, if there are any


class Admission(NamedTuple):
    admitted: Admitted
    takes_text_back: bool  # some that was archived is now known for a secret, or for the host's
    withheld: int  # exchanges that wait for `reseed --reread`
    secrets: Secrets
    warnings: list[str]  # of markers that did not do what the person may think

    @property
    def session(self) -> Session:
        return self.admitted.session


class Mirrored(NamedTuple):
    admitted: Admitted  # without exchanges, if nothing may be stored
    takes_text_back: bool


def admit(
    read: Session,
    archived: Session | None,
    scope: Scope,
    *,
    excluded: Set[int] = frozenset(),
    dry_run: bool = False,
    reread: bool = False,
    evidence: Iterable[str] = (),
) -> Admission | Refusal:
    """What may be stored of a freshly read session, merged with its archived copy.

    `read` may have turns in place of exchanges. What is admitted may have none: it is then removed.
    `evidence` is more of its transcript, such as tool output, which may label a word as a secret.
    `excluded` has the positions of the turns that worked in an excluded folder.
    """
    if scope.settings.excluded:
        return "excluded"
    if any(keeps_chat_out(exchange.own_words) for exchange in finished(read).exchanges):
        return "kept out"
    # A session keeps its project, although its folder may by now be gone or reused.
    settled = archived if archived and archived.project != UNASSIGNED else None
    project = settled.project if settled else scope.project.id
    read = read._replace(project=project, remote=read.remote or scope.project.remote, visits=())
    read = activity.allowed(read, scope.settings)
    corrected = rereading.corrected(
        read, archived, excluded=excluded, reread=reread, dry_run=dry_run
    )
    grown = (
        sealed.grown(corrected.archived, read, reread=reread)
        if corrected.archived and not excluded
        else {}
    )
    allowed = _without_private(corrected.read)
    if not (allowed.exchanges or corrected.withheld or grown) and corrected.archived == archived:
        return "barred"
    wing = (settled or (scope.project if dry_run else projects.register(scope.project))).wing
    # Sealed exchanges are scrubbed with the others, but no merge may touch them.
    together = allowed._replace(wing=wing, exchanges=(*grown.values(), *allowed.exchanges))
    private = [*markers.private_texts(corrected.read.texts() if allowed != corrected.read else ())]
    together = _with_relative_files(together, scope.project)
    together, earlier, secrets = _scrubbed(together, corrected.archived, private, evidence)
    merged = together._replace(exchanges=together.exchanges[len(grown) :])
    if earlier:
        scrubbed = dict(zip(grown, together.exchanges, strict=False))
        merged = merge(sealed.completed(earlier, scrubbed), merged)
    warnings = list(markers.warnings(corrected.read, archived))
    return Admission(Admitted(merged), earlier != archived, corrected.withheld, secrets, warnings)


def admit_spliced(archived: Session, part: Admission, skipped: int, reread: int) -> Admission:
    """An archived session with a new end, from the admission of an excerpt of it.

    The end follows `skipped` exchanges of the session, and `reread` of the excerpt.
    """
    exchanges = (*archived.exchanges[:skipped], *part.session.exchanges[reread:])
    return part._replace(admitted=Admitted(part.session._replace(exchanges=exchanges)))


def admit_scrubbed_again(archived: Session) -> tuple[Admitted, Counter[str]]:
    """An archived session under today's rules, and the kinds of secret that it lost."""
    result = scrub_together(archived.texts(), is_known=digests.recogniser())
    redactions = dict(Counter(archived.redactions) + result.kinds)
    return Admitted(
        archived.given_texts(result.texts)._replace(redactions=redactions)
    ), result.kinds


def admit_without_known_secrets(archived: Session) -> Admitted:
    """An archived session without the secrets that other chats have given away."""
    result = scrub_together((), archived.texts(), is_known=digests.recogniser())
    redactions = dict(Counter(archived.redactions) + result.kinds)
    return Admitted(archived.given_texts(result.earlier)._replace(redactions=redactions))


def admit_reconciled(archived: Session, copy: Session) -> Admitted | None:
    """An archived session without what was erased from another version of its file."""
    left, _ = reconciling.reconciled(archived, copy)
    left = reconciling.without_erased(left, reconciling.all_erased())
    return Admitted(left) if left.exchanges else None


def admit_mirrored(copy: Session, archived: Session | None, *, may_add: bool) -> Mirrored:
    """Another computer's copy, merged with ours. One that may not add can still take text away.

    Our pauses do not bar it: they are for what is said on this computer.
    """
    if copy == archived:
        return Mirrored(Admitted(copy), False)
    ours, copy = reconciling.reconciled(archived, copy) if archived else (None, copy)
    copy = reconciling.without_erased(copy, reconciling.all_erased())
    copy = _without_private(activity.without_erased(copy))
    copy = copy if may_add else copy._replace(exchanges=())
    if not (copy.exchanges or ours != archived):
        return Mirrored(Admitted(archived or copy), False)
    copy, earlier, _ = _scrubbed(copy, ours and activity.without_erased(ours), [], ())
    if not (earlier and copy.exchanges):
        return Mirrored(Admitted(earlier or copy), earlier != archived)
    if _has_moved(earlier, copy):
        earlier = earlier._replace(folder="", remote="")
    elif earlier.project != UNASSIGNED:
        copy = copy._replace(project=earlier.project, wing=earlier.wing)
    return Mirrored(Admitted(merge(earlier, copy)), earlier != archived)


def admit_obeying(
    archived: Session, erased: Erasures, sealed_twins: Mapping[str, Exchange]
) -> Admitted | None:
    """What another computer's marks leave of an archived session, if anything."""
    twins = {
        ref.position: sealed_twins[name]
        for ref in archived.refs()
        for name in ref.erasure_names & erased.exchanges & sealed_twins.keys()
        if not reconciling.is_sealed(ref.exchange)
    }
    left = without_retellings(reconciling.replaced(archived, twins)) if twins else archived
    left = activity.without_erased(reconciling.without_erased(left, erased))
    return Admitted(left) if left.exchanges else None


def admit_remains(archived: Session, target: Target) -> Admitted | None:
    """What an erase leaves of an archived session, if anything."""
    remains = cut(archived, target)[1]
    return Admitted(remains) if remains else None


def admit_learning(learning: Learning) -> AdmittedLearning:
    """A learning as it may be stored. A secret that one field gives away goes from all."""
    texts = [without_private(_as_unicode(text)) for text in learning]
    scrubbed = scrub_together(texts, is_known=digests.recogniser()).texts
    return AdmittedLearning(Learning(*map(str.strip, scrubbed)))


def admit_text(text: str) -> str:
    """A text from elsewhere, such as another tool's drawer, as it may be kept and shown."""
    allowed = without_private(without_marked(text))
    return scrub_together([allowed], is_known=digests.recogniser()).texts[0]


def _has_moved(archived: Session, copy: Session) -> bool:
    """Until a chat among several roots has edited a file, its project is only a guess."""
    edited = [any(each.files for each in session.exchanges) for session in (archived, copy)]
    is_elsewhere = archived.project != copy.project and archived.folder != copy.folder
    return is_elsewhere and edited == [False, True] and copy.project != UNASSIGNED


def _without_private(session: Session) -> Session:
    if not any(map(markers.may_hold_private, session.texts())):
        return session
    exchanges = tuple(map(markers.exchange_without_private, session.exchanges))
    allowed = session._replace(title=without_private(session.title), exchanges=exchanges)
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


def _scrubbed(
    read: Session, archived: Session | None, private: list[str], evidence: Iterable[str]
) -> tuple[Session, Session | None, Secrets]:
    """The new reading without its secrets, and the archived copy without bare repeats of them."""
    texts, earlier = read.texts(), archived.texts() if archived else []
    result = scrub_together(
        texts,
        earlier,
        evidence=[*private, *evidence],
        replies=_replies(read),
        is_known=digests.recogniser(),
    )
    redactions = {**read.redactions, **result.kinds}
    # Tool output has many more, of which a digest would serve no purpose.
    said = "\n".join((*texts, *earlier, *private)) if result.unguessable else ""
    unguessable = frozenset(secret for secret in result.unguessable if secret in said)
    return (
        read.given_texts(result.texts)._replace(redactions=redactions),
        archived.given_texts(result.earlier) if archived else None,
        Secrets(unguessable, result.remove_from if result.known.kinds else None),
    )


def _replies(session: Session) -> Iterator[tuple[str, str]]:
    """Each prompt, after what the assistant had said or asked."""
    for before, exchange in pairwise(session.exchanges):
        asked = [text.partition("\n")[0] for kind, text in exchange.notes if kind == "choice"]
        yield (asked[-1] if asked else before.answer), exchange.prompt


def _as_unicode(text: str) -> str:
    """In an ASCII locale, the UTF-8 of a command line arrives as stray bytes."""
    try:
        return text.encode(errors="surrogateescape").decode()
    except UnicodeError:
        return text.encode(errors="replace").decode()
