"""It prints the page's address and runs until Ctrl-C. The page listens on 127.0.0.1 only, and needs
the token in that address, which is new each time.

examples:
  palace-keeper browse
  palace-keeper browse --port 8377 --no-open        to forward it: ssh -L 8377:127.0.0.1:8377 HOST
"""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from threading import Thread

from pipeline import settings
from pipeline.base import terminal


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--port", type=_port, default=0, metavar="N", help="listen here (default: a free port)")
    add("--no-open", action="store_true", help="print the address, and open no browser")


def run(arguments: Namespace) -> int:
    import webbrowser

    from pipeline.serve.page import app, erasing
    from pipeline.serve.page.guard import Guard

    settings.load()  # a mistake in them is best told here
    guard = Guard()
    listening = app.listen(app.create(guard), arguments.port)
    address = f"http://{app.LOOPBACK}:{listening.port}/"
    print(f"{address}?token={guard.token}", flush=True)
    terminal.warn("Whoever has this address can read your chats. Ctrl-C closes the page.")
    if not arguments.no_open and _has_a_screen():
        first_visit = f"{address}?ticket={guard.ticket()}"
        Thread(target=webbrowser.open, args=[first_visit], daemon=True).start()
    listening.serve_forever()
    if erasing.at_work.locked():
        terminal.warn("Finishing an erase first. Ctrl-C again stops it.")
    with erasing.at_work:
        return 0


def _has_a_screen() -> bool:
    """Without one, Python would start a text browser in this terminal."""
    signs = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, signs))


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) <= 65535):
        raise ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)
