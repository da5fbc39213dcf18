"""The page's application: its routes, its templates' filters, its failures and its socket."""

import mimetypes
import socket
from contextlib import suppress
from datetime import date

from flask import Flask, Response, render_template
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from pipeline.base import times
from pipeline.base.dates import day_of
from pipeline.base.errors import UserError, describe
from pipeline.base.terminal import counted
from pipeline.base.text import inert
from pipeline.hosts import HOSTS
from pipeline.serve.page import (
    briefing,
    conversation,
    erasing,
    health,
    learnings,
    markup,
    parameters,
    projects,
    searching,
    why,
)
from pipeline.serve.page.guard import Guard

HOST_COLOURS = 12  # in the style sheet


def ago(time: str) -> str:
    with suppress(ValueError, OverflowError):
        return times.ago(time)
    return "undated"


def clock(time: str) -> str:
    with suppress(ValueError, OverflowError, OSError):
        return f"{times.parse(time).astimezone():%H:%M}"
    return ""


def day(time: str) -> str:
    try:
        then = date.fromisoformat(day_of(time))
    except ValueError:
        return "Undated"
    named = {0: "Today", 1: "Yesterday"}.get((date.today() - then).days)
    return named or f"{then:%a} {then.day} {then:%b %Y}"


def host_label(host: str) -> str:
    return HOSTS[host].LABEL if host in HOSTS else host


def host_colour(host: str) -> str:
    """A class of the style sheet. Imported chats of no host share the last."""
    return f"host-{list(HOSTS).index(host) % HOST_COLOURS}" if host in HOSTS else "host-other"


PAGES = (projects, searching, conversation, briefing, learnings, why, erasing, health)
FILTERS = {
    "text": markup.text,
    "markdown": markup.markdown,
    "typed": markup.typed,
    "marked": markup.marked,
    "name": parameters.name_of,
    "excerpt": searching.excerpt,
    "counted": counted,
    "ago": ago,
    "clock": clock,
    "day": day,
    "host_label": host_label,
    "host_colour": host_colour,
}


def create(guard: Guard) -> Flask:
    # Windows' registry may call these plain text, which the browser is told not to run.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = Flask(__name__)
    app.debug = False  # whatever FLASK_DEBUG says
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(FILTERS)
    app.jinja_env.globals |= {"hosts": list(HOSTS), "names": parameters.names}
    guard.protect(app)
    for module in PAGES:
        app.register_blueprint(module.routes)
    app.register_error_handler(Exception, _explain)
    app.after_request(_made_inert)
    return app


def _made_inert(response: Response) -> Response:
    if response.mimetype == "text/html":
        response.set_data(inert(response.get_data(as_text=True)))
    return response


def _explain(error: Exception) -> tuple[str, int]:
    """In place of Flask's traceback in the terminal, which could quote a chat."""
    if isinstance(error, HTTPException):
        heading, message, status = error.name, error.description, error.code or 500
    else:
        heading, message = "That did not work", describe(error)
        status = 409 if isinstance(error, UserError) else 500
    return render_template("error.html", heading=heading, message=message), status


LOOPBACK = "127.0.0.1"


class _Silent(WSGIRequestHandler):
    """A handler that logs nothing, since addresses hold queries."""

    def log(self, type: str, message: str, *args: object) -> None:
        pass

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        pass


def listen(app: Flask, port: int) -> BaseWSGIServer:
    """Port 0 takes a free one. We bind the socket, as Werkzeug would exit the process itself."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError:
        raise UserError(
            f"Port {port} is in use or not allowed. Choose another, or leave out --port."
        ) from None
    with listener:
        port, descriptor = listener.getsockname()[1], listener.fileno()
        return make_server(
            LOOPBACK, port, app, threaded=True, request_handler=_Silent, fd=descriptor
        )
