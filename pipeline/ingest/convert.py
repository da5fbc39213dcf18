"""From a transcript to the archive: read, keep out, scrub in memory, merge, write."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Literal, NamedTuple

from pipeline import views
from pipeline.archive import projects, store
from pipeline.archive.merge import merge
from pipeline.base.git import normalise_remote
from pipeline.hosts import read_transcript
from pipeline.model.project import GENERAL, UNASSIGNED, Project
from pipeline.model.session import Exchange, Session
from pipeline.privacy import erasures, exclusions
from pipeline.privacy.scope import Scope, scope_of
from pipeline.scrub import scrub, scrub_together


class Converted(NamedTuple):
    key: str
    outcome: Literal["changed", "unchanged", "excluded", "kept out", "elsewhere"]
    wing: str = ""
    project: str = ""
    new_ids: tuple[str, ...] = ()  # one for each new exchange, empty for one that has none
    redactions: int = 0
    place: str = ""  # the folder that is excluded


class Converter:
    """Converts the transcripts of one run, and looks up each project once."""

    def __init__(
        self, folder: str = "", *, only: Collection[str] | None = None, dry_run: bool = False
    ) -> None:
        self.only = only  # the ids of the projects to take in, if not all
        self.folder = folder  # for a transcript that names none
        self.dry_run = dry_run
        self.scopes: dict[tuple[str, str], Scope] = {}
        self.warnings: list[str] = []

    def convert(self, transcript: Path) -> Iterator[Converted]:
        for read in read_transcript(transcript):
            yield self.archive(
                read._replace(folder=read.folder or exclusions.folder_of(transcript))
            )

    def archive(self, read: Session) -> Converted:
        read = _tidied(read)
        key = store.key_for(read.host, (read.id, *read.aliases))
        with nullcontext() if self.dry_run else store.locked(key):
            archived = store.load(key) if self.dry_run else store.load_or_set_aside(key)
            folder = read.folder or (archived.folder if archived else "") or self.folder
            scope = self._scope(folder, read.remote)
            if read.project == GENERAL:  # as another machine's archive knows, and we cannot
                scope = scope._replace(project=Project(GENERAL, GENERAL))
            if scope.settings.excluded:
                return Converted(key, "excluded", place=exclusions.excluded_place(scope, folder))
            if not (archived or self.only is None or scope.project.id in self.only):
                return Converted(key, "elsewhere", project=scope.project.id)
            if exclusions.is_kept_out(read):
                self._take_back(read, archived)
                return Converted(key, "kept out")
            # A session keeps its project, although its folder may by now be gone or reused.
            is_settled = archived and archived.project != UNASSIGNED
            project_id = archived.project if archived and is_settled else scope.project.id
            remote = read.remote or scope.project.remote
            admitted = exclusions.admit(
                read._replace(folder=folder, remote=remote, project=project_id)
            )
            if not admitted.exchanges:
                return Converted(key, "unchanged" if archived else "kept out")
            wing = archived.wing if archived and is_settled else self._register(scope.project).wing
            placed = _with_relative_files(admitted._replace(wing=wing), scope.project)
            return self._store(placed, archived, scope)

    def _store(self, read: Session, archived: Session | None, scope: Scope) -> Converted:
        scrubbed, earlier = _scrubbed(read, archived)
        session = merge(earlier, scrubbed) if earlier else scrubbed
        if session != archived and not self.dry_run:
            loses_text = earlier != archived  # a secret that was archived bare is now known for one
            with views.removed(session.key, session) if loses_text else nullcontext():
                store.save(session)
        return Converted(
            session.key,
            "unchanged" if session == archived else "changed",
            wing=scope.settings.wing or session.wing,
            project=session.project,
            new_ids=_new_ids(session, archived.exchanges if archived else ()),
            redactions=sum(session.redactions.values()),
        )

    def _take_back(self, read: Session, archived: Session | None) -> None:
        if not self.dry_run:
            copies = erasures.handles(read)
            erasures.record(erasures.Erasures(erasures.keys_of(archived or read), copies))
            if archived:
                with views.removed(archived.key, None):
                    store.remove(archived)

    def _scope(self, folder: str, remote: str) -> Scope:
        if (folder, remote) not in self.scopes:
            scope = scope_of(folder, remote)
            self.warnings += scope.settings.warnings
            is_excluded = exclusions.is_excluded(scope, folder, remember=not self.dry_run)
            project = projects.without_secrets(scope.project)
            self.scopes[folder, remote] = Scope(
                project, scope.settings._replace(excluded=is_excluded)
            )
        return self.scopes[folder, remote]

    def _register(self, project: Project) -> Project:
        return project if self.dry_run else projects.register(project)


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


def _with_relative_files(session: Session, project: Project) -> Session:
    places = (project.root, project.main_root, session.folder)
    roots = [place.replace("\\", "/").rstrip("/").lower() + "/" for place in places if place]

    def relative(file: str) -> str:
        path = file.replace("\\", "/")
        return next((path[len(root) :] for root in roots if path.lower().startswith(root)), file)

    exchanges = (
        exchange._replace(files=tuple(dict.fromkeys(map(relative, exchange.files))))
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
