"""From a commit, a file or a line to the exchanges behind it."""

from flask import Blueprint, abort, render_template, request

from pipeline.base.errors import UserError
from pipeline.memory import Memory
from pipeline.search.hits import Reasons
from pipeline.serve.page import conversation, parameters

MOST = 200  # answers

routes = Blueprint("why", __name__)


@routes.get("/why")
def show() -> str:
    scope = parameters.scope_named(request.args.get("project", ""))
    memory, target = Memory(scope, "person"), _target()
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


def _target() -> str:
    """A session's page names a file by its place, since the browser's history outlives an erase."""
    if "session" not in request.args:
        return request.args.get("target", "").strip()
    session, _ = conversation.read(request.args["session"])
    try:
        return session.exchanges[parameters.number("at") - 1].files[parameters.number("file") - 1]
    except IndexError:
        abort(404, "That session has no such edit. It may have been erased.")
