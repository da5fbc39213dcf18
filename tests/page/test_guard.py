"""Who is answered."""

import os
import socket
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from pipeline.brief import pins
from pipeline.serve.page import projects

posix = pytest.mark.skipif(os.name == "nt", reason="needs signals and a shell")


def get(address):
    parts = urlsplit(address)
    connection = HTTPConnection(parts.hostname, parts.port, timeout=30)
    connection.request("GET", f"{parts.path}?{parts.query}")
    with connection.getresponse() as response:
        return response.status, response.read().decode(), response.headers


def routes(visitor, method):
    rules = visitor.client.application.url_map.iter_rules()
    return [
        rule.rule.replace("<path:filename>", "page.js").replace("<path:key>", "vscode/abcdef")
        for rule in rules
        if method in rule.methods
    ]


@pytest.mark.parametrize("query", ["", "token=", "token=wrong", "token=é", "ticket=", "ticket=x"])
def test_nothing_is_answered_without_the_token(visitor, query):
    visitor.guard.ticket()
    for method in ("GET", "POST"):
        for path in (*routes(visitor, method), "/unknown"):
            response = visitor.client.open(f"{path}?{query}", method=method)
            assert response.status_code == 403
            assert visitor.guard.token not in response.text


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8377"}, 200),
        ({"Host": "localhost:8377", "Origin": "http://localhost:8377"}, 200),
        ({"Origin": "null", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.rebound.example:8377"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Host": "localhost:8377", "Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "null", "Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"}, 403),
    ],
)
def test_other_names_and_origins_are_refused_even_with_the_token(visitor, headers, status):
    response = visitor.client.get(f"/?token={visitor.guard.token}", headers=headers)
    assert response.status_code == status


def test_a_change_needs_the_key_that_only_our_forms_have(visitor):
    fields = {"handle": "learning:0123abcd", "change": "pin", "since": "2020", "form_key": "guess"}
    for path in routes(visitor, "POST"):
        response = visitor.client.post(f"{path}?token={visitor.guard.token}", data=fields)
        assert response.status_code == 403
    assert pins.read().states == {}


@pytest.mark.parametrize("path", ["/", "/static/page.js", "/unknown"])
@pytest.mark.parametrize("has_token", [True, False])
def test_every_answer_is_confined_and_never_kept(visitor, path, has_token):
    query = {"token": visitor.guard.token * has_token}
    with visitor.client.get(path, query_string=query) as response:
        headers = response.headers
    policy = headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'") and "unsafe" not in policy
    assert (headers["Cache-Control"], headers["Referrer-Policy"]) == ("no-store", "no-referrer")
    assert "Set-Cookie" not in headers


@pytest.mark.parametrize("key", ["../ledger/projects", "x/..%2f..%2fledger%2fprojects", "a%00/b"])
def test_a_session_address_reaches_no_other_file(visitor, history, key):
    visitor.open(f"/sessions/{key}", status=404)


def test_an_unexpected_error_quotes_no_chat(visitor, monkeypatch, caplog):
    def fail():
        raise KeyError("words from a chat")

    monkeypatch.setattr(projects, "read_overview", fail)
    page = visitor.open("/", status=500)
    assert "Unexpected KeyError" in page.words
    assert "words from a chat" not in page.words + caplog.text


@posix
def test_the_command_serves_on_loopback_logs_nothing_and_ends_with_ctrl_c(user, history, start):
    server = start("--no-open")
    assert server.address.startswith("http://127.0.0.1:")
    status, page, _ = get(server.address.replace("/?", "/search?q=redis+xylophone&"))
    assert status == 200 and "<mark>redis</mark>" in page
    assert get(server.address.partition("?")[0])[0] == 403

    output = server.stop()

    assert (server.returncode, len(output.splitlines())) == (0, 1)
    for private in ("xylophone", server.address.partition("token=")[2]):
        assert private not in output and not user.files_holding(private, under=user.home)


@posix
def test_the_browser_is_given_a_ticket_that_works_once(user, start):
    told = user.home / "told"
    browser = user.write("browser", f'#!/bin/sh\necho "$1" > {told}.new && mv {told}.new {told}\n')
    browser.chmod(0o700)
    server = start(BROWSER=str(browser))
    while not told.exists():
        time.sleep(0.05)
    first_visit = told.read_text().strip()

    assert "token" not in first_visit
    status, _, headers = get(first_visit)
    assert status == 303 and server.address.endswith(headers["Location"])
    assert get(first_visit)[0] == 403


def test_a_port_in_use_is_explained(user):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = user.run("browse", "--no-open", "--port", port, status=1)
    assert f"Port {port} is in use" in done.stderr and not done.stdout
    assert "not a port" in user.run("browse", "--port", "70000", status=2).stderr
