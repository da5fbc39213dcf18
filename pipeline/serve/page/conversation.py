"""A session as a conversation, some exchanges at a time."""

import os
import re
import shlex
import sys
from functools import partial

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from pipeline.hosts import HOSTS
from pipeline.memory import Memory
from pipeline.model.session import Session
from pipeline.privacy.scope import Scope
from pipeline.serve.page import parameters

PER_PAGE = 10
KEY = r"[\w-]{1,100}/[\w-]{1,100}"

routes = Blueprint("conversation", __name__)


def read(key: str) -> tuple[Session, Scope | None]:
    keys = [key] if re.fullmatch(KEY, key, re.ASCII) else []
    session = next(Memory(None, "person").sessions(keys, on_error=partial(abort, 409)), None)
    if session is None:
        abort(404, "No such session is remembered. It may have been erased.")
    return session, parameters.all_scopes().get(session.project)


@routes.get("/sessions/<path:key>")
def session(key: str) -> str | Response:
    """`at` is the number of an exchange, from 1, and chooses the page that holds it.

    `to` also scrolls there, which a form cannot ask for. The words of `q` are marked.
    """
    session, scope = read(key)
    query, last = request.args.get("q") or None, max(len(session.exchanges), 1)
    if "to" in request.args:
        at = min(parameters.number("to"), last)
        return redirect(url_for(".session", key=key, at=at, q=query, _anchor=f"e{at}"))
    at = min(parameters.number("at"), last)
    start = (at - 1) // PER_PAGE * PER_PAGE
    shown = session.exchanges[start : start + PER_PAGE]
    texts = [text for exchange in shown for text in exchange.texts()]
    return render_template(
        "session.html",
        scope=scope,
        chat=session,
        shown=list(enumerate(shown, start + 1)),
        at=at,
        query=query,
        words=Memory(scope, "person").matching_words(query, texts) if query and scope else (),
        per_page=PER_PAGE,
        branches=[*dict.fromkeys(filter(None, (each.branch for each in session.exchanges)))],
        resume=resume_line(session),
    )


def resume_line(session: Session, platform: str = sys.platform) -> str:
    """Safe to paste into a shell (on Windows, PowerShell), whatever the transcript said."""
    is_plain_id = re.fullmatch(r"\w[\w.:-]*", session.id, re.ASCII)  # and so not an option
    if not (is_plain_id and session.host in HOSTS):
        return ""
    command, folder = shlex.join(HOSTS[session.host].resume_command(session)), session.folder
    if not (command and folder.isprintable() and os.path.isabs(folder) and os.path.isdir(folder)):
        return command
    if platform == "win32":
        doubled = re.sub("['‘’‚‛]", r"\g<0>\g<0>", folder)
        return f"cd -LiteralPath '{doubled}'; {command}"
    # To fish, unlike other shells, a backslash can end a quotation.
    return command if "\\" in folder else f"cd {shlex.quote(folder)} && {command}"
