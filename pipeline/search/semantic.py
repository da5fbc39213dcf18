"""Asking by meaning. Our own vectors answer, and MemPalace for what it alone holds."""

import sqlite3
from collections.abc import Collection, Mapping
from typing import NamedTuple

from pipeline.base.errors import UserError, describe
from pipeline.base.terminal import counted
from pipeline.privacy.scope import Scope
from pipeline.search import foreign
from pipeline.search.fusion import OF_DRAWERS, Meaning
from pipeline.search.query import essence_of
from pipeline.views.palace import chroma, model, record
from pipeline.views.palace import search as palace
from pipeline.views.palace.program import own_palace
from pipeline.views.vectors import database as vectors
from pipeline.views.vectors.chunks import in_words
from pipeline.views.vectors.encoder import Encoder


class Question(NamedTuple):
    text: str
    scope: Scope
    all_projects: bool
    limit: int
    stamps: Mapping[str, str]  # of the sessions that are searched, by key


def consult(question: Question) -> Meaning:
    """Ask one's own memory, and meanwhile the team's. Whatever goes wrong becomes a notice."""
    if not question.scope.settings.team:
        return _consult_own(question)
    from concurrent.futures import ThreadPoolExecutor

    from pipeline.search import team

    with ThreadPoolExecutor() as pool:
        theirs = pool.submit(
            team.search, question.text, question.scope, all_projects=question.all_projects
        )
        own = _consult_own(question)
    try:
        return own._replace(others=[*own.others, *theirs.result()])
    except Exception as error:  # whatever others put on the server, one's own hits still come
        notice = f"{own.notice} The team's memory was not searched. {describe(error)}"
        return own._replace(notice=notice.strip())


def _consult_own(question: Question) -> Meaning:
    settings, stamps = question.scope.settings, question.stamps
    own = _from_vectors(question)
    try:
        is_complete = own.vector is not None and not own.behind
        unfiled = set() if is_complete else set(record.unfiled(settings, stamps))
        is_ahead = own.vector is None or not unfiled.issuperset(own.behind)
        if not (is_ahead or _holds_others(question)):
            return own
        limit = max(OF_DRAWERS.neighbours, min(question.limit, 100))
        drawers = palace.search(question.text, settings, wing=_wing(question), limit=limit)
        others = foreign.admitted([each for each in drawers if not each.session], question.scope)
    except (UserError, OSError) as error:
        if own.vector is None:
            return Meaning(notice=f"Searched by keywords only. {describe(error)}")
        return own._replace(notice=f"The palace was not searched. {describe(error)}")
    if not is_ahead:
        return own._replace(others=others)
    if own.vector is None and own.notice and not drawers:
        return own
    ours = [drawer for drawer in drawers if drawer.session]
    return Meaning(None, ours, others, unfiled, _notice(unfiled, stamps))


def _from_vectors(question: Question) -> Meaning:
    """Without a vector if they cannot answer."""
    try:
        embedded = vectors.stamps() if model.is_chosen() and not model.is_missing() else {}
        if embedded.keys().isdisjoint(question.stamps):
            return Meaning()
        behind = {key for key, stamp in question.stamps.items() if embedded.get(key) != stamp}
        vector = Encoder().vector(in_words(essence_of(question.text)))
    except (UserError, OSError, sqlite3.Error) as error:
        return Meaning(notice=f"Searched by keywords only. {describe(error)}")
    return Meaning(vector, behind=behind, notice=_notice(behind, question.stamps))


def _holds_others(question: Question) -> bool:
    own = own_palace(question.scope.settings)
    sources = chroma.others_sources(own, _wing(question)) if record.has_drawers(own) else []
    return sources is None or not all(map(foreign.is_a_chat_of_ours, sources))


def _wing(question: Question) -> str | None:
    return None if question.all_projects else question.scope.wing


def _notice(behind: Collection[str], searched: Collection[str]) -> str:
    if not behind:
        return ""
    sessions = counted(len(behind), "session")
    lack = f"Search by meaning is behind by {sessions}, which only keywords can find."
    if len(behind) == len(searched):
        lack = f"Searched by keywords only: search by meaning is behind by {sessions}."
    return f"{lack} `palace-keeper reseed` catches up."
