"""A project's learnings, each with those that it replaced, and the forms that change them."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from pipeline.base.errors import UserError
from pipeline.brief import pins
from pipeline.learnings import deciding, editing, saving
from pipeline.learnings.log import places
from pipeline.memory import Memory
from pipeline.model.learning import Audience, KnownLearning
from pipeline.model.project import GENERAL
from pipeline.privacy.scope import Scope
from pipeline.serve.page import parameters

TEXTS = ("topic", "decision", "rationale")

routes = Blueprint("learnings", __name__)


class Told(NamedTuple):
    """What was done. It goes into the next page's address, and so holds no text."""

    done: str
    id: str | None = None
    other: str | None = None  # that it replaced, or may overrule


class Lineage(NamedTuple):
    learning: KnownLearning  # itself replaced, if what replaced it was removed since
    replaced: list[KnownLearning]  # the latest first


def read(scope: Scope) -> list[KnownLearning]:
    return [] if scope.settings.excluded else Memory(scope, "person").learnings()


@routes.get("/learnings")
def show(mistake: str = "") -> str:
    """`do` opens a form, for the learning `id`. `done` tells what became of that and `other`."""
    scope = parameters.scope_named(request.args.get("project", ""))
    known = read(scope)
    by_id = {each.id: each for each in known}
    return render_template(
        "learnings.html",
        scope=scope,
        lineages=_lineages(known),
        log=_log(scope),
        audiences=[] if scope.settings.excluded else _audiences(scope),
        doing=request.args.get("do"),
        done=request.args.get("done"),
        chosen=by_id.get(request.args.get("id", "")),
        other=by_id.get(request.args.get("other", "")),
        mistake=mistake,
    )


@routes.post("/learnings")
def change() -> Response | tuple[str, int]:
    """It has the address of the page with its form, which a mistake shows again as typed."""
    scope = parameters.scope_named(request.args.get("project", ""))
    action = ACTIONS.get(request.args.get("do", "")) or abort(400)
    try:
        told = action(scope)
    except UserError as mistake:
        return show(str(mistake)), 400
    return redirect(url_for(".show", project=scope.project.id, **told._asdict()), 303)


def _add(scope: Scope, replaces: str = "") -> Told:
    offered = (each for each in _audiences(scope) if each == request.form["audience"])
    audience = next(offered, None) or abort(400, "A learning cannot be saved there.")
    proposal = deciding.proposed(*_typed(), replaces=replaces)
    [outcome] = saving.save(scope, [proposal], audience).outcomes
    if outcome.replaced:
        return Told("replaced", outcome.final_id, outcome.replaced.id)
    if not outcome.is_saved:
        return Told("known", outcome.final_id)
    return Told("saved", outcome.final_id, outcome.match.known.id if outcome.match.known else None)


def _replace(scope: Scope) -> Told:
    old = _chosen(scope)
    if old.replaced_by:
        raise UserError("That learning was replaced meanwhile. Nothing was changed.")
    if deciding.proposed(*_typed()).learning.id == old.id:
        raise UserError("That is the decision as it stands. To change only its reason, edit it.")
    return _add(scope, old.id)


def _edit(scope: Scope) -> Told:
    topic, decision, why = _typed()
    edit = editing.edit(scope, _chosen(scope).id, topic=topic, decision=decision, rationale=why)
    pins.follow_learning(edit.before.id, edit.after.id)
    return Told("edited", edit.after.id)


def _remove(scope: Scope) -> Told:
    saving.remove(scope, [_chosen(scope).id])
    return Told("removed")


ACTIONS: dict[str, Callable[[Scope], Told]] = {
    "add": _add,
    "replace": _replace,
    "edit": _edit,
    "remove": _remove,
}


def _typed() -> tuple[str, str, str]:
    topic, decision, why = (request.form[name].replace("\r\n", "\n") for name in TEXTS)
    return topic, decision, why


def _chosen(scope: Scope) -> KnownLearning:
    for learning in read(scope):
        if learning.id == request.args.get("id"):
            return learning
    raise UserError("That learning was edited or removed meanwhile. Nothing was changed.")


def _log(scope: Scope) -> Path | None:
    """The archive also knows checkouts that are gone, and a log must not make their folders."""
    is_here = scope.project.id != GENERAL and os.path.isdir(scope.project.root)
    return places.log_path(scope) if is_here else None


def _audiences(scope: Scope) -> list[Audience]:
    """The one that `remember` would choose comes first."""
    if not _log(scope):
        return ["private", "all-projects"]
    if saving.save(scope, [], dry_run=True).audience == "repository":
        return ["repository", "private", "all-projects"]
    return ["private", "repository", "all-projects"]


def _lineages(known: Sequence[KnownLearning]) -> list[Lineage]:
    """The latest first."""
    ids, replaced_by = {each.id for each in known}, defaultdict(list)
    for each in reversed(known):
        replaced_by[each.replaced_by].append(each)
    lineages = []
    for head in (each for each in reversed(known) if each.replaced_by not in ids):
        line = [head]
        for each in line:  # which grows, by what each of them replaced
            line += replaced_by[each.id]
        lineages.append(Lineage(head, line[1:]))
    return lineages
