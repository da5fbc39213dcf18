"""The brief: what a new chat is told, put together from prepared statements with no model."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from pipeline.base import dates
from pipeline.base.terminal import counted
from pipeline.brief import commands, history, layout, lineage, pins, pointer, tokens, wing
from pipeline.brief.history import History, Offer
from pipeline.brief.layout import Brief, Line, Section
from pipeline.brief.lineage import Lineage
from pipeline.learnings.stored import learnings_for
from pipeline.model.marking import mark
from pipeline.privacy.scope import Scope, visible_projects
from pipeline.views import prepared
from pipeline.views.index import database, prose
from pipeline.views.index.statements import TRUNKS, Statements

LONGEST_LEARNING = 300  # characters, beyond which its rationale is left out


class Taught(NamedTuple):
    """The lines that are not from other chats' cards."""

    own: Sequence[Line] = ()
    pitfalls: Sequence[Line] = ()
    usual: Sequence[Line] = ()


def compose(
    scope: Scope,
    *,
    branch: str | Lineage,
    host: str = "",
    session_key: str = "",
    after_compaction: bool = False,
) -> Brief:
    """It reads only what was prepared, and goes on without an index that it cannot read at once."""
    if scope.settings.excluded:
        return Brief()
    corrections, taught = pins.read(), Taught()
    try:
        with database.reading(wait=database.HOOK_WAIT) as connection:
            statements = Statements(connection, visible_projects(scope))
            if isinstance(branch, str):
                branch = lineage.of(scope.project.root, branch, _branches(statements))
            past = History(statements, corrections, branch, session_key)
            offer = past.offer(after_compaction=after_compaction)
            taught = _taught(scope, statements, corrections, session_key, after_compaction)
    except (database.Unusable, sqlite3.OperationalError):
        offer = history.NOTHING
    learnings = _learnings(scope, host, corrections)
    sections = _sections(scope, offer, taught, learnings)
    to_more = pointer.to_more(scope, host)
    frame = tokens.estimate(mark(_footer(len(learnings), offer.sessions, to_more)))
    fitted = layout.fitted(sections, scope.settings.brief_tokens, frame)
    return _written(fitted, offer, learnings, to_more)


def known_branches(scope: Scope) -> list[str]:
    """Those whose brief is not a new branch's, the latest first."""
    with database.reading() as connection:
        return _branches(Statements(connection, visible_projects(scope)))


def _branches(statements: Statements) -> list[str]:
    return list(dict.fromkeys((*statements.branches(), *TRUNKS)))


def _taught(
    scope: Scope, statements: Statements, corrections: pins.Pins, key: str, after_compaction: bool
) -> Taught:
    with_activity, own = scope.settings.activity, []
    if after_compaction:
        from pipeline.brief import state

        own = state.lines(statements.of_session(key), corrections, with_activity=with_activity)
    if not with_activity:
        return Taught(own)
    pitfalls = commands.pitfalls(statements, corrections, but_for="" if after_compaction else key)
    usual = commands.usual_lines(statements, corrections, scope.project.root)
    return Taught(own, commands.pitfall_lines(pitfalls), list(usual))


def _sections(scope: Scope, offer: Offer, taught: Taught, learnings: list[Line]) -> list[Section]:
    about = [Line(f"  {line}", "identity") for line in _identity_lines()]
    drawers = [] if offer.sessions else [Line(line, "palace") for line in wing.lines(scope)]
    branch, parent = map(prose.one_line, offer.lineage)
    on_branch = f"On this branch ({branch}):" if branch else "Latest work:"
    return [
        Section("About the user:", 0.15, about),
        Section("This chat, before it was compacted:", 0.6, taught.own),
        Section(on_branch, 0.1 if taught.own else 0.42, offer.branch),
        Section(f"This branch came from {parent}:", 0.15 if offer.branch else 0.42, offer.parent),
        Section("Saved learnings:", 0.25, learnings),
        Section("Pitfalls:", 0.25, taught.pitfalls, most=0.25),
        Section("Usually run here:", 0.05, taught.usual),
        Section("Decisions in chats:", 0.12, offer.decisions),
        Section("Teammates recently settled:", 0.2, _team_lines(scope)),
        Section("Other recent work:", 0.2, offer.recent),
        Section("From MemPalace:", 0.5, drawers),
    ]


def _team_lines(scope: Scope) -> list[Line]:
    if not scope.settings.team:
        return []
    from pipeline.views.team import teammates

    return [Line(line, "team") for line in teammates.lines(scope)]


def _identity_lines() -> list[str]:
    """A long paragraph comes as sentences, so that the budget can take its start."""
    lines = map(prose.one_line, prepared.identity_lines())
    return [part for line in lines for part in (prose.sentences(line) if line[300:] else [line])]


def _learnings(scope: Scope, host: str, corrections: pins.Pins) -> list[Line]:
    """The latest first. One that the host loads by itself would be paid for twice."""
    lines = []
    for learning in reversed(learnings_for(scope, host)):
        handle = pins.handle_of_learning(learning.id)
        state = corrections.states.get(handle)
        if not (learning.replaced_by or learning.is_loaded or state == "hidden"):
            length = len(learning.wording(with_reason=False) + learning.rationale)
            stated = learning.wording(with_reason=length <= LONGEST_LEARNING)
            text = " ".join(f"- {dates.day_of(learning.date)} {stated}".split())
            source = (learning.id, handle, state == "pinned", learning.date)
            lines.append(Line(text, "learnings", "", None, *source))
    return lines


def _written(
    sections: Sequence[Section], offer: Offer, learnings: list[Line], to_more: str
) -> Brief:
    if not sections:
        return Brief()
    lines = tuple(line for section in sections for line in section.lines)
    chats = len({line.key for line in lines if line.key})
    learned = sum(bool(line.learning) for line in lines)
    body = [
        text for section in sections for text in (section.heading, *(x.text for x in section.lines))
    ]
    footer = _footer(len(learnings) - learned, offer.sessions - chats, to_more)
    of_team = "your team's latest work" if any(line.section == "team" for line in lines) else ""
    told = _amounts(learned, chats) or of_team or "your notes from MemPalace"
    return Brief(mark("\n".join([*body, footer])), lines, f"palace-keeper recalled {told}.")


def _footer(learnings: int, chats: int, to_more: str) -> str:
    left_out = _amounts(learnings, chats)
    return f"Left out: {left_out}. {to_more}" if left_out else to_more


def _amounts(learnings: int, chats: int) -> str:
    amounts = ((learnings, "learning"), (chats, "chat"))
    return " and ".join(counted(number, noun) for number, noun in amounts if number)
