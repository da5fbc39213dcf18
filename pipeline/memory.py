"""The way out: the only way to read sessions, hits, learnings and briefs.

It applies exclusion, isolation, the sensitive mark and scrub rules that are newer than the archive,
so that no reader has to. Hooks load this, so each method imports what it needs.
"""

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from pipeline import settings
from pipeline.base.errors import UserError
from pipeline.brief import Given
from pipeline.hosts import HOSTS
from pipeline.model.project import GENERAL, UNASSIGNED
from pipeline.model.session import Exchange, Session
from pipeline.privacy import rules_in_force
from pipeline.privacy.scope import Scope, known_scopes, visible_projects
from pipeline.scrub import scrub, scrub_together

if TYPE_CHECKING:
    from pipeline.brief.commands import Pitfall
    from pipeline.brief.layout import Brief
    from pipeline.learnings.deciding import Suggestion
    from pipeline.learnings.saving import Saved
    from pipeline.learnings.stored import Record as SavedLearning
    from pipeline.model.learning import KnownLearning
    from pipeline.search.catalog import Catalog, Choices
    from pipeline.search.hits import Entry, Filters, Origin, Reasons, Results, Tally
    from pipeline.views.index import Listed

__all__ = ["Audience", "Memory", "SavedLearning"]

Audience = Literal[
    "person",  # whose memory it is: they may open any session
    "model",  # gets what its project may see, and nothing sensitive
    "team",  # gets what would be sent of this project
]
Record = TypeVar("Record", bound=tuple[Any, ...])

_TEXT_FIELDS = ("text", "title", "branch", "context", "topic", "decision", "rationale")


class Memory:
    """What one audience may read in one project. Make one for each command, hook or request."""

    def __init__(self, scope: Scope | None, audience: Audience) -> None:
        """Only the person reads without a project."""
        self._scope, self.audience = scope, audience

    @property
    def scope(self) -> Scope:
        assert self._scope, "this needs a project"
        return self._scope

    # Sessions

    def session(self, name: str) -> Session:
        """The one with this key or id, or the only one whose id starts so."""
        from pipeline.archive import store

        if self.audience == "person":
            return self._scrubbed(store.find(name))
        self._refuse_if_excluded()
        # One answer for missing, ambiguous and hidden: the difference would tell of the hidden.
        with suppress(UserError):
            for session in self._readable([store.find(name)]):
                return session
        raise UserError(
            "No one session that this project may read has that id. Take it from `recall`."
        )

    def sessions(
        self, keys: Iterable[str] | None = None, *, on_error: Callable[[str], None] | None = None
    ) -> Iterator[Session]:
        """These, or all. One that cannot be read is told to `on_error`, or left to `status`."""
        from pipeline.archive import store

        return self._readable(store.sessions(keys, on_error=on_error))

    def keys(self) -> Collection[str]:
        from pipeline.archive import store

        return store.stamps().keys()

    def key_of(self, host: str, session_id: str) -> str:
        """The archive may know a chat by its id in another of the host's stores."""
        from pipeline.archive import store

        return store.key_for(host, [session_id])

    def listing(self) -> list["Listed"]:
        """Every session, the last one updated first."""
        from pipeline.views import index

        return [self._shown(row) for row in index.listing() if self._may_read(row.project)]

    def projects(self, *, all_projects: bool = False) -> set[str]:
        """The ids of those that a search from this one looks at."""
        self._refuse_if_excluded()
        return visible_projects(self.scope, all_projects=all_projects)

    def keys_matching(self, filters: "Filters", projects: Collection[str] = ()) -> set[str]:
        """Of the sessions with an exchange that passes these."""
        found = self._catalog.matching(filters, projects)
        return {key for key, project in found.items() if self._may_read(project)}

    def unfinished(self) -> dict[str, str]:
        """What each session left unfinished or open, and no later one took up, by its key."""
        from pipeline.brief import unfinished

        projects = filter(self._may_read, self._catalog.tallies())
        return {each.key: self._text(each.text) for each in unfinished.waiting(projects)}

    def latest(
        self, projects: Collection[str], limit: int, skip: int = 0, before: str = ""
    ) -> list["Entry"]:
        projects = list(filter(self._may_read, projects))
        return list(map(self._shown, self._catalog.latest(projects, limit, skip, before)))

    def entries(self, keys: Collection[str]) -> dict[str, "Entry"]:
        found = self._catalog.entries(keys)
        return {each.key: self._shown(each) for each in found if self._may_read(each.project)}

    def tallies(self) -> dict[str, list["Tally"]]:
        """By project, for this one or else for all."""
        return self._catalog.tallies(self._scope.project.id if self._scope else "")

    def sources(self, identities: Collection[str]) -> dict[str, "Origin"]:
        """The exchanges with these identities, if this project still has them."""
        found = self._catalog.sources(visible_projects(self.scope), identities)
        return {identity: self._shown(source) for identity, source in found.items()}

    @cached_property
    def _catalog(self) -> "Catalog":
        from pipeline.search.catalog import Catalog

        return Catalog()

    # Search

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        all_projects: bool = False,
        keywords: bool = False,
        filters: "Filters | None" = None,
    ) -> "Results":
        """In this project; without one, in all that are not isolated."""
        from pipeline.search.recall import recall

        is_own = self.audience == "person"
        if not is_own:
            self._refuse_if_excluded()
        if self._scope:
            self._read_log_again()
        found = recall(
            query,
            self._scope,
            limit=limit,
            all_projects=all_projects,
            keywords=keywords,
            filters=filters,
            with_sensitive=is_own,
        )
        hits = []
        for hit in found.hits:
            shown = self._shown(hit)
            spans = hit.spans if shown.text == hit.text else ()
            # A host makes the title from the chat, and so perhaps from a sensitive exchange.
            hits.append(shown._replace(spans=spans, title=shown.title if is_own else ""))
        return found._replace(hits=hits)

    def choices(self) -> "Choices":
        """Branches and edited files by which `search` can be narrowed."""
        scope = self._scope or known_scopes()[UNASSIGNED]
        found = self._catalog.choices(visible_projects(scope, all_projects=not self._scope))
        branches, files = ([*map(self._text, values)] for values in found)
        return found._replace(branches=branches, files=files)

    def matching_words(self, query: str, texts: Sequence[str]) -> set[str]:
        """The words in these texts by which `search` would find them."""
        from pipeline.search.matches import words_in

        return words_in(texts, query, visible_projects(self.scope))

    def why(self, target: str, *, folder: str = "", all_projects: bool = False) -> "Reasons":
        """The exchanges behind a commit, a file or a line. Paths start in `folder` or the root."""
        from pipeline.search.why import Why

        is_own, project = self.audience == "person", self.scope.project
        if not is_own:
            self._refuse_if_excluded()
        # Outside a repository, a person can only mean a commit of some other project.
        all_projects = all_projects or (is_own and project.id == GENERAL)
        projects = visible_projects(self.scope, all_projects=all_projects)
        found = Why(project.root, projects, self.sessions).trace(target, folder or project.root)
        titled = [each if is_own else each._replace(title="") for each in found.reasons]
        return found._replace(reasons=titled)

    # Learnings

    def learnings(self) -> list["KnownLearning"]:
        """Oldest first, replaced ones included."""
        from pipeline.learnings import stored

        return list(map(self._shown, stored.current(self.scope)))

    def own_learnings(
        self, projects: Container[str] | None, *, leaving: bool
    ) -> list["SavedLearning"]:
        """All that no repository holds, of these projects or of all, for the person.

        Those that are `leaving` this computer get the names by which others know them.
        """
        from pipeline.learnings import stored

        assert self.audience == "person"
        return [
            record._replace(learning=self._shown(record.learning))
            for record in (stored.named() if leaving else stored.read())
            if projects is None or record.project in projects
        ]

    def suggestions(self) -> Iterator["Suggestion"]:
        from pipeline.learnings.suggestions import suggest

        return suggest(self.scope)

    def outcome_of(self, saved: "Saved") -> "Saved":
        """What came of saving, which quotes earlier learnings."""
        outcomes = [
            each._replace(
                match=each.match._replace(known=each.match.known and self._shown(each.match.known)),
                replaced=each.replaced and self._shown(each.replaced),
            )
            for each in saved.outcomes
        ]
        return saved._replace(outcomes=outcomes)

    # Briefs

    def brief(
        self, *, branch: str, host: str = "", key: str = "", after_compaction: bool = False
    ) -> "Brief":
        """From what was prepared, for the session with this key. It waits for nothing."""
        from pipeline.brief.composing import compose

        scope = self.scope
        while True:
            brief = compose(
                scope, branch=branch, host=host, session_key=key, after_compaction=after_compaction
            )
            shown = self._shown(brief)
            if (fullness := _share_of_cap(shown.text, host)) <= 1:
                return shown._replace(lines=tuple(map(self._shown, brief.lines)))
            fewer = int(0.98 * scope.settings.brief_tokens / fullness)
            scope = scope._replace(settings=scope.settings._replace(brief_tokens=fewer))

    def pitfalls(self) -> list["Pitfall"]:
        """All of this project's that are not hidden, in the order in which a brief takes them."""
        from pipeline.brief import commands, pins
        from pipeline.views import index
        from pipeline.views.index.statements import Statements

        projects = visible_projects(self.scope) if self._shows_activity else ()
        found = index.consult(lambda db: commands.pitfalls(Statements(db, projects), pins.read()))
        return list(map(self._shown, found))

    def handoff(self, name: str = "") -> str:
        """A session's working state, for another assistant. By default, the last one's here."""
        from pipeline.brief import handoff

        self._refuse_if_excluded()
        name = name or handoff.last_session(visible_projects(self.scope), self.scope.branch())
        if not name:
            raise UserError("This project has no chat yet. `palace-keeper reseed` imports them.")
        session = self.session(name)
        told = handoff.of_session(session.key, session.project, with_activity=self._shows_activity)
        if not told:
            raise UserError("That chat has no work to hand off. `palace-keeper show` prints it.")
        return self._text(told)

    def prepared_brief(self, host: str, key: str = "") -> Given | None:
        """A new chat's brief, if the one that `prepare_brief` left still holds."""
        from pipeline.brief import cache

        given = cache.load(self.scope, host, key)
        shown = given and self._shown(given)
        return shown if shown and _share_of_cap(shown.context, host) <= 1 else None

    def prepare_brief(self, host: str) -> None:
        from pipeline.brief import cache

        if not self.scope.settings.excluded:
            cache.prepare(self.scope, host)

    def recall_for_prompt(self, prompt: str, *, key: str, given: Collection[str]) -> Given:
        """One older exchange that bears on a prompt. Mostly there is none."""
        from pipeline.brief.prompt import recall_for_prompt

        found = recall_for_prompt(prompt, self.scope, session_key=key, given=given)
        return self._shown(Given(found.text, ids=found.ids)) if found else Given()

    def handle_of(self, line: str) -> str:
        """The handle by which the line that the person means can be pinned or hidden."""
        from pipeline.brief import handles

        return handles.find(line, self.scope)

    def hidden_lines(self) -> dict[str, str]:
        """The text of each, by its handle."""
        from pipeline.brief import handles

        return {handle: self._text(text) for handle, text in handles.hidden(self.scope).items()}

    def catch_up(self) -> list[str]:
        """Prepare all that a brief is made from, for a person who can wait. Returns warnings."""
        from pipeline.learnings import upkeep
        from pipeline.views import dictations
        from pipeline.views.table import Views

        if not (views := Views()).is_current():
            views.update()
        self._read_log_again()
        return [*dictations.file(), *upkeep.read_again(upkeep.changed_logs())]

    def read_wing(self) -> str:
        """Ask the palace about a project with no history of ours. Returns what went wrong."""
        from pipeline.brief import wing

        return wing.prepare(self.scope)

    # What is applied on the way out

    @cached_property
    def _has_new_rules(self) -> bool:
        """Whether a scrub rule has changed, and the `scrub` task has yet to run."""
        return not rules_in_force.are_current()

    @cached_property
    def _shows_activity(self) -> bool:
        if self.audience == "team":
            return False
        return (self._scope.settings if self._scope else settings.load()).activity

    @cached_property
    def _projects(self) -> set[str]:
        if self.audience == "team":
            return visible_projects(self.scope) & {self.scope.project.id}
        return visible_projects(self.scope, all_projects=True)

    def _may_read(self, project: str) -> bool:
        return self.audience == "person" or project in self._projects

    def _refuse_if_excluded(self) -> None:
        if self.scope.settings.excluded:
            raise UserError(
                "The user's settings exclude this project, so nothing is recalled in it."
            )

    def _readable(self, sessions: Iterable[Session]) -> Iterator[Session]:
        sessions = (session for session in sessions if self._may_read(session.project))
        if self.audience == "team":
            from pipeline.views.team.choices import as_shared

            sessions = as_shared(sessions, self.scope)
        for session in sessions:
            yield self._scrubbed(session if self.audience == "person" else _withheld(session))

    def _scrubbed(self, session: Session) -> Session:
        session = session if self._shows_activity else session.without_activity()
        if not self._has_new_rules:
            return session
        return session.given_texts(scrub_together(session.texts()).texts)

    def _shown(self, record: Record) -> Record:
        """A named tuple with its texts under today's rules. Its ids and keys stay as they are."""
        fields: Any = record
        names = [name for name in _TEXT_FIELDS if name in fields._fields]
        shown: Record = fields._replace(**{n: self._text(getattr(fields, n)) for n in names})
        return shown

    def _text(self, text: str) -> str:
        return scrub(text) if text and self._has_new_rules else text

    def _read_log_again(self) -> None:
        from pipeline.learnings import upkeep

        with suppress(UserError, OSError):  # `status` tells of a log that cannot be read
            upkeep.refresh(self.scope)


def _share_of_cap(brief: str, host: str) -> float:
    """How much of the host's cap a brief takes. Over 1, the model would get only a preview."""
    if host not in HOSTS:
        return 0
    return len(brief.encode(errors="replace")) / HOSTS[host].CONTEXT_LIMITS["SessionStart"]


def _withheld(session: Session) -> Session:
    """With nothing but the mark in the place of each sensitive exchange."""
    exchanges = tuple(
        Exchange("", marks=("sensitive",)) if "sensitive" in each.marks else each
        for each in session.exchanges
    )
    return session._replace(exchanges=exchanges)
