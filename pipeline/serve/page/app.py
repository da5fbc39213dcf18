"""The page's application: its views, its templates' vocabulary, and its failures."""

import mimetypes

from flask import Flask, render_template
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from pipeline.errors import UserError, describe
from pipeline.hosts import HOSTS
from pipeline.serve.page import (
    briefing,
    conversation,
    erasing,
    health,
    hits,
    learnings,
    markup,
    projects,
    searching,
    wording,
)
from pipeline.serve.page.guard import Guard
from pipeline.terminal import counted

VIEWS = (projects, searching, conversation, briefing, learnings, erasing, health)
FILTERS = {
    "text": markup.text,
    "markdown": markup.markdown,
    "typed": markup.typed,
    "excerpt": hits.excerpt,
    "counted": counted,
    "ago": wording.ago,
    "clock": wording.clock,
    "day": wording.day,
    "host_label": wording.host_label,
    "host_colour": wording.host_colour,
}


def create(guard: Guard) -> Flask:
    # Windows' registry may call these plain text, which the browser is told not to run.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = Flask(__name__)
    app.debug = False  # whatever FLASK_DEBUG says
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(FILTERS)
    app.jinja_env.globals["hosts"] = list(HOSTS)
    guard.protect(app)
    for module in VIEWS:
        app.register_blueprint(module.views)
    app.register_error_handler(Exception, _explain)
    return app


def _explain(error: Exception) -> tuple[str, int]:
    """In place of Flask's traceback in the terminal, which could quote a chat."""
    if isinstance(error, HTTPException):
        heading, message, status = error.name, error.description, error.code or 500
    else:
        heading, message = "That did not work", describe(error)
        status = 409 if isinstance(error, UserError) else 500
    return render_template("error.html", heading=heading, message=message), status
