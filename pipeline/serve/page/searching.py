"""Search. The address holds all of it, and the script only fetches that address while one types."""

from flask import Blueprint, render_template, request

from pipeline.recall import search
from pipeline.recall.hits import Filters, Results
from pipeline.serve.page import asked, scopes

FIELDS = ("q", "project", "host", "since", "until", "branch", "file")
STEP, MOST = 20, 500  # hits

views = Blueprint("searching", __name__)


@views.get("/search")
def results() -> str:
    form = {name: request.args.get(name, "") for name in FIELDS}
    limit, by_meaning = min(asked.number("limit", STEP), MOST), "meaning" in request.args
    scope = scopes.named(form["project"]) if form["project"] else None
    found, is_asked = Results([]), True
    try:
        since, until = asked.span(form["since"], form["until"])
        filters = Filters(form["host"], since, until, form["branch"].strip(), form["file"].strip())
        if is_asked := bool(form["q"].strip() or any(filters)):
            found = search.recall(
                form["q"], scope, limit=limit, keywords=not by_meaning, filters=filters
            )
    except asked.Mistake as mistake:
        found = Results([], str(mistake))
    return render_template(
        "search.html",
        scope=scope,
        scopes=scopes.everything(),
        form=form,
        given={name: value for name, value in form.items() if value},
        is_asked=is_asked,
        by_meaning=by_meaning,
        found=found,
        more=limit + STEP if len(found.hits) == limit < MOST else None,
    )
