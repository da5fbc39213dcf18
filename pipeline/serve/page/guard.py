"""Who is answered, and what the browser may do with the answer.

The token is in every link and not in a cookie, which a browser would also send to any other
server on this machine, whatever its port.
"""

import re
import secrets
from typing import Any

from flask import Flask, redirect, request, url_for
from werkzeug import Response

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
OWN_NAMES = r"(?i)(127\.0\.0\.1|localhost)(:\d+)?"  # any port, for one that is forwarded
READING = ("GET", "HEAD")


class Guard:
    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(24)
        self._form_key = secrets.token_urlsafe(24)  # unlike the token, never in an address
        self._tickets: list[str] = []

    def protect(self, app: Flask) -> None:
        app.before_request(self._check)
        app.after_request(_with_headers)
        app.url_defaults(self._add_token)
        app.jinja_env.globals |= {"token": self.token, "form_key": self._form_key}

    def ticket(self) -> str:
        """Good for one visit. Other users can read the command line that opens a browser."""
        self._tickets.append(ticket := secrets.token_urlsafe(24))
        return ticket

    def _check(self) -> Response | None:
        if not re.fullmatch(OWN_NAMES, request.headers.get("Host", "")):
            return _refusal("This page answers only as 127.0.0.1 or localhost.")
        if _is_from_elsewhere():
            return _refusal("This page does not answer other sites.")
        if self._takes_ticket(request.args.get("ticket", "")):
            return redirect(url_for("projects.overview"), 303)
        if not _equal(request.args.get("token", ""), self.token):
            return _refusal("Open the address that `palace-keeper browse` printed this time.")
        if request.method not in READING and not _equal(
            request.form.get("form_key", ""), self._form_key
        ):
            return _refusal("That form did not come from this page. Nothing was changed.")
        return None

    def _takes_ticket(self, given: str) -> bool:
        for ticket in self._tickets:
            if _equal(given, ticket):
                self._tickets.remove(ticket)
                return True
        return False

    def _add_token(self, endpoint: str, values: dict[str, Any]) -> None:
        values["token"] = self.token


def _is_from_elsewhere() -> bool:
    """Following a link here is allowed, since it needs the token and shows the linker nothing."""
    origin, site = request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site")
    if origin == "null":  # how a page that sends no referrer posts its own forms
        return site != "same-origin"
    if origin is not None:
        return origin != f"http://{request.headers['Host']}"
    is_a_visit = request.method in READING and request.headers.get("Sec-Fetch-Dest") == "document"
    return site in ("cross-site", "same-site") and not is_a_visit


def _equal(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _refusal(reason: str) -> Response:
    return Response(f"{reason}\n", 403, mimetype="text/plain")


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response
