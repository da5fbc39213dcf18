"""From a transcript to the archive: read it, have it admitted, and write it."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Literal, NamedTuple

from pipeline import notices
from pipeline.archive import pinned, projects, store
from pipeline.base.files import stamp
from pipeline.base.git import normalise_remote
from pipeline.base.terminal import counted
from pipeline.hosts import quirks_of
from pipeline.ingest import bookmarks, learnings, secrets
from pipeline.ingest.bookmarks import Bookmark, Resumed
from pipeline.ingest.readings import Readings, evidence_for, sessions_in
from pipeline.learnings import stored
from pipeline.model.project import GENERAL, UNASSIGNED, Project
from pipeline.model.session import Exchange, Session
from pipeline.model.turns import finished, originals_of
from pipeline.notices import Notice
from pipeline.privacy import erasures, exclusions
from pipeline.privacy.admit import Admission, admit, admit_spliced
from pipeline.privacy.scope import Scope, surveyed_scope_of
from pipeline.privacy.visits import Visits
from pipeline.scrub import scrub
from pipeline.views.table import Views

Outcome = Literal["changed", "unchanged", "excluded", "kept out", "elsewhere"]


class Converted(NamedTuple):
    key: str
    outcome: Outcome
    wing: str = ""
    project: str = ""
    new_ids: tuple[str, ...] = ()  # one for each new exchange, empty for one that has none
    redactions: int = 0
    place: str = ""  # the folder that is excluded
    entered: Collection[str] = ()  # excluded folders, for whose sake exchanges are left out
    withheld: int = 0  # exchanges that wait for `reseed --reread`
    originals: Sequence[str] = ()  # keys of the sessions that the host copied turns from
    bookmark: Bookmark | None = None


class Converter:
    """Converts the transcripts of one run, and looks up each project once."""

    def __init__(
        self,
        folder: str = "",
        *,
        only: Collection[str] | None = None,
        dry_run: bool = False,
        reread: bool = False,
    ) -> None:
        self.only = only  # the ids of the projects to take in, if not all
        self.folder = folder  # for a transcript that names none
        self.dry_run = dry_run
        self.reread = reread
        self.scopes: dict[tuple[str, str], Scope] = {}
        self.visits = Visits(remember=not dry_run)
        self.readings = Readings()
        self.warnings: list[str] = []
        self.secrets: set[str] = set()  # that are too random to guess

    def convert(self, transcript: Path, bookmark: Bookmark | None = None) -> Iterator[Converted]:
        if learnings.is_export(transcript) and not self.dry_run:
            new = counted(learnings.take_in_export(transcript, self._scope), "new learning")
            self.warnings.append(f"Took in {new} from {scrub(str(transcript))}.")
        before = stamp(transcript)
        resumed = bookmark and bookmarks.resume(transcript, bookmark)
        if resumed and (converted := self._archive_rest(resumed, transcript)):
            results: Iterable[Converted] = [converted]
        else:
            before, sessions = self.readings.of(transcript)
            results = (
                self._archive(_placed(read, transcript), evidence, transcript)[0]
                for read, evidence in sessions
            )
        for each in results:
            is_torn = each.bookmark and stamp(transcript) != before
            yield each._replace(bookmark=None) if is_torn else each

    def preview(self, transcript: Path, is_wanted: Callable[[Session], bool]) -> Iterator[Session]:
        """The wanted sessions as a dry run would leave them."""
        for turns, evidence in sessions_in(transcript):
            read = _placed(turns, transcript)
            if is_wanted(read) and (session := self._archive(read, evidence, transcript)[1]):
                yield session

    def archive(self, read: Session) -> Converted:
        return self._archive(read, ())[0]

    def _archive(
        self, read: Session, evidence: Iterable[str], transcript: Path | None = None
    ) -> tuple[Converted, Session | None]:
        read = _tidied(read)
        roots = quirks_of(read.host).roots(transcript) if transcript else []
        key = store.key_for(read.host, (read.id, *read.aliases))
        with nullcontext() if self.dry_run else store.locked(key):
            archived = store.load(key) if self.dry_run else store.load_or_set_aside(key)
            folder = read.folder or (archived.folder if archived else "") or self.folder
            folder = folder or next(iter(roots), "")
            scope = self._scope(folder, read.remote)
            if read.project == GENERAL:  # as another machine's archive knows, and we cannot
                scope = scope._replace(project=Project(GENERAL, GENERAL))
            is_wanted = archived or self.only is None or scope.project.id in self.only
            if not (is_wanted or scope.settings.excluded):
                return Converted(key, "elsewhere", project=scope.project.id), None
            read = read._replace(folder=folder)
            visits = {} if scope.settings.excluded else self.visits.to_excluded(read)
            entered = sorted(set(visits.values()))
            self.warnings += (
                f"{key} went into {scrub(place)}, which is excluded: those exchanges are left out."
                for place in entered
            )
            match admit(
                read,
                self._to_merge_with(archived, folder, roots),
                scope,
                excluded=visits.keys(),
                dry_run=self.dry_run,
                reread=self.reread,
                evidence=evidence,
            ):
                case "excluded":
                    place = exclusions.excluded_place(scope, folder)
                    return Converted(key, "excluded", place=place), None
                case "kept out":
                    self._take_back(read, archived)
                    return Converted(key, "kept out"), None
                case "barred":
                    is_idle = archived or originals_of(read) or not finished(read).exchanges
                    outcome: Outcome = "unchanged" if is_idle else "kept out"
                    return Converted(key, outcome, entered=entered), None
                case admission:
                    converted = self._store(admission, archived, scope)
                    converted = converted._replace(originals=originals_of(read), entered=entered)
                    if transcript and not (self.dry_run or entered or admission.withheld):
                        bookmark = bookmarks.place(transcript, read, admission.session, scope)
                        converted = converted._replace(bookmark=bookmark)
                    return converted, admission.session

    def _archive_rest(self, resumed: Resumed, transcript: Path) -> Converted | None:
        """None, with nothing written, if the whole transcript has to be read after all."""
        bookmark, read = resumed.bookmark, _tidied(resumed.turns)
        if not read.folder or read.key != bookmark.key or self.visits.to_excluded(read):
            return None
        with store.locked(read.key):
            scope = self._scope(read.folder, read.remote)
            is_valid = bookmark.conditions == bookmarks.conditions(read.key, scope)
            if not (archived := store.load_or_set_aside(read.key) if is_valid else None):
                return None
            excerpt = bookmark.excerpt_of(archived)
            part = admit(read, excerpt, scope, evidence=evidence_for(read, transcript))
            if isinstance(part, str) or part.takes_text_back or part.withheld:
                return None
            if not resumed.fits(archived, excerpt, part.session):
                return None
            admission = admit_spliced(archived, part, bookmark.place.position, bookmark.reread)
            converted = self._store(admission, archived, scope)
            return converted._replace(bookmark=resumed.moved_on(admission.session, scope))

    def _to_merge_with(
        self, archived: Session | None, folder: str, roots: list[str]
    ) -> Session | None:
        """Until a chat among several roots has edited a file, its project is only a guess."""
        if not archived or archived.folder == folder or not {archived.folder, folder} <= {*roots}:
            return archived
        guessed = self._scope(archived.folder, archived.remote).settings
        if guessed.isolated or guessed.excluded or any(each.files for each in archived.exchanges):
            return archived
        return archived._replace(project=UNASSIGNED, folder="", remote="")

    def _store(self, admission: Admission, archived: Session | None, scope: Scope) -> Converted:
        session = admission.session
        remains = session if session.exchanges else None
        if not self.dry_run:
            self.secrets |= admission.secrets.unguessable
            secrets.take_back(admission.secrets, scope, session.key)
        if remains != archived and not self.dry_run:
            for warning in admission.warnings:
                notices.post(Notice(warning, session.key))
            has_moved = archived and archived.project not in (UNASSIGNED, session.project)
            shrinking = archived if admission.takes_text_back or has_moved else None
            kept = None if has_moved else remains
            with Views().removing(shrinking, kept) if shrinking else nullcontext():
                if remains:
                    store.save(admission.admitted)
                else:
                    store.remove(session)
            if archived:
                pinned.follow(archived, session)
        return Converted(
            session.key,
            "unchanged" if remains == archived else "changed",
            wing=scope.settings.wing or session.wing,
            project=session.project,
            new_ids=_new_ids(session, archived.exchanges if archived else ()),
            redactions=sum(session.redactions.values()),
            withheld=admission.withheld,
        )

    def _take_back(self, read: Session, archived: Session | None) -> None:
        if not self.dry_run:
            keys = frozenset((archived or read).keys)
            erasures.record_whole(names := erasures.names_of(read.refs()))
            erasures.record(erasures.Erasures(keys, names))
            if archived:
                notices.forget(archived.key)
                with Views().removing(archived, None):
                    stored.remove_filed_from(archived.key)
                    store.remove(archived)

    def _scope(self, folder: str, remote: str) -> Scope:
        if (folder, remote) not in self.scopes:
            scope = surveyed_scope_of(folder, remote, remember=not self.dry_run)
            self.warnings += scope.settings.warnings
            is_excluded = exclusions.is_excluded(scope, folder, remember=not self.dry_run)
            project = projects.without_secrets(scope.project)
            self.scopes[folder, remote] = Scope(
                project, scope.settings._replace(excluded=is_excluded)
            )
        return self.scopes[folder, remote]


def _placed(read: Session, transcript: Path) -> Session:
    return read._replace(folder=read.folder or exclusions.folder_of(transcript))


def _new_ids(session: Session, before: Sequence[Exchange]) -> tuple[str, ...]:
    known = {exchange.id for exchange in before}
    ids = [
        exchange.id for exchange in session.exchanges if exchange.id and exchange.id not in known
    ]
    number = len(session.exchanges) - len(before)
    return (*ids, *[""] * number)[:number]


def _tidied(session: Session) -> Session:
    session = session.with_texts(_encodable)
    first_prompt = " ".join(session.exchanges[0].prompt[:1000].split()) if session.exchanges else ""
    title = " ".join(session.title.split()).rstrip(".…")
    # A title that is the first prompt cut short may end in half a secret, which no rule knows.
    is_cut_prompt = first_prompt.startswith(title) and first_prompt[len(title) :][:1].strip()
    return session._replace(
        id=_safe_id(session.id),
        aliases=tuple(map(_safe_id, session.aliases)),
        title="" if is_cut_prompt else session.title,
        remote=normalise_remote(session.remote),
        exchanges=tuple(each._replace(id=_encodable(each.id)) for each in session.exchanges),
    )


def _safe_id(session_id: str) -> str:
    """An id that is no UUID may be a file's name, and so hold anything."""
    return (
        session_id if re.fullmatch("[0-9a-f-]{36}", session_id) else scrub(_encodable(session_id))
    )


def _encodable(text: str) -> str:
    """Hosts cut text in the middle of an emoji, and UTF-8 cannot hold the half that is left."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
