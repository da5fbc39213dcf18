"""A project's learnings, each with those that it replaced."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from flask import Blueprint, render_template, request

from pipeline.memory import Memory
from pipeline.model.learning import KnownLearning
from pipeline.privacy.scope import Scope
from pipeline.serve.page import parameters

routes = Blueprint("learnings", __name__)


class Lineage(NamedTuple):
    learning: KnownLearning  # itself replaced, if what replaced it was removed since
    replaced: list[KnownLearning]  # the latest first


def read(scope: Scope) -> list[KnownLearning]:
    return [] if scope.settings.excluded else Memory(scope, "person").learnings()


@routes.get("/learnings")
def show() -> str:
    scope = parameters.scope_named(request.args.get("project", ""))
    return render_template("learnings.html", scope=scope, lineages=_lineages(read(scope)))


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
