"""From a commit, a file or a line to the exchanges behind it."""

from flask import Blueprint, render_template, request

from pipeline.base.errors import UserError
from pipeline.memory import Memory
from pipeline.search.hits import Reasons
from pipeline.serve.page import parameters

MOST = 200  # answers

routes = Blueprint("why", __name__)


@routes.get("/why")
def show() -> str:
    scope = parameters.scope_named(request.args.get("project", ""))
    memory, target = Memory(scope, "person"), request.args.get("target", "").strip()
    try:
        reasons, notice = memory.why(target) if target else Reasons([])
    except UserError as mistake:
        reasons, notice = [], str(mistake)
    return render_template(
        "why.html",
        scope=scope,
        target=target,
        files=memory.choices().files,
        reasons=reasons[:MOST],
        older=len(reasons[MOST:]),
        notice=notice,
    )
