"""Listening on loopback, and saying nothing of what is asked: addresses hold queries."""

import socket

from flask import Flask
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from pipeline.errors import UserError

LOOPBACK = "127.0.0.1"


class _Silent(WSGIRequestHandler):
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
