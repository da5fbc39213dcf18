"""All projects at a glance, and one project's sessions by day."""

from datetime import date
from itertools import groupby
from typing import NamedTuple

from flask import Blueprint, abort, render_template, request

from pipeline import health
from pipeline.base import dates
from pipeline.memory import Memory
from pipeline.privacy import pauses
from pipeline.privacy.scope import Scope
from pipeline.search.hits import Entry, Tally
from pipeline.serve.page import chart, parameters
from pipeline.serve.page.chart import Chart

LATEST, PER_PAGE = 8, 50

routes = Blueprint("projects", __name__)


class Overview(NamedTuple):
    scopes: dict[str, Scope]
    tallies: dict[str, list[Tally]]
    entries: list[Entry]


def read_overview() -> Overview:
    known = parameters.all_scopes()
    shared = [name for name, scope in known.items() if not parameters.keeps_to_itself(scope)]
    memory = Memory(None, "person")
    return Overview(known, memory.tallies(), memory.latest(shared, LATEST))


def read_sessions(project: str, page: int = 1, before: str = "") -> Overview:
    """With one entry more than a page shows, if there is a next page."""
    scope = parameters.scope_named(project)
    memory = Memory(scope, "person")
    entries = memory.latest([project], PER_PAGE + 1, (page - 1) * PER_PAGE, before)
    return Overview({project: scope}, memory.tallies(), entries)


@routes.get("/")
def overview() -> str:
    known, tallies, entries = read_overview()
    here = parameters.current_scope()
    cards: list[tuple[Scope, Chart]] = [
        (scope, chart.of(tallies.get(name, []), date.today()))
        for name, scope in known.items()
        if name in tallies or name in here
    ]
    cards.sort(key=lambda card: card[1].updated, reverse=True)
    return render_template(
        "overview.html",
        cards=cards,
        entries=entries,
        scopes=known,
        failure=health.last_error(),
        is_paused=pauses.is_paused(),
    )


@routes.get("/sessions")
def sessions() -> str:
    project, until = request.args.get("project", ""), request.args.get("until", "")
    page = parameters.number("page")
    try:
        known, tallies, entries = read_sessions(project, page, parameters.span("", until)[1])
    except parameters.Mistake as mistake:
        abort(400, str(mistake))
    by_day = groupby(entries[:PER_PAGE], lambda entry: dates.day_of(entry.updated))
    return render_template(
        "sessions.html",
        scope=known[project],
        activity=chart.of(tallies.get(project, []), date.today()),
        days=[(day, list(some)) for day, some in by_day],
        page=page,
        has_more=len(entries) > PER_PAGE,
        until=until or None,
    )
