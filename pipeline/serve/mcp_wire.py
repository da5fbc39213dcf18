"""JSON-RPC on stdio, a message a line. No error quotes a message: hosts log what they are sent."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from queue import Empty, SimpleQueue
from threading import Lock
from typing import Any, NamedTuple

Fields = dict[str, Any]

PARSE_ERROR, INVALID_REQUEST, NO_SUCH_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602


class Request(NamedTuple):
    id: int | str
    method: str
    params: Fields


class Wire:
    """One thread reads `requests`, and any may reply or ask."""

    def __init__(self) -> None:
        # A stray `print` or a child process must neither write to the client nor read from it.
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.dup(1)
        with open(os.devnull, "r+b") as nothing:
            os.dup2(nothing.fileno(), 0)
            os.dup2(nothing.fileno(), 1)
        self._writing, self._numbers = Lock(), count(1)
        self._unanswered: dict[object, Request] = {}
        self._asked: dict[object, SimpleQueue[object]] = {}

    def requests(self) -> Iterator[Request]:
        """Until the client hangs up. Its other messages are dealt with on the way."""
        for line in filter(bytes.strip, self._input):
            try:
                message = json.loads(line.decode("utf-8-sig", errors="replace"))
            except (ValueError, RecursionError):
                self._send(id=None, error={"code": PARSE_ERROR, "message": "Not JSON."})
                continue
            if request := self._receive(message if isinstance(message, dict) else {}):
                self._unanswered[request.id] = request
                yield request
        for results in list(self._asked.values()):
            results.put(None)

    def reply(self, request: Request, result: Fields) -> None:
        self._answer(request, result=result)

    def refuse(self, request: Request, code: int, message: str, **more: object) -> None:
        self._answer(request, error={"code": code, "message": message, **more})

    def is_cancelled(self, request: Request) -> bool:
        return request.id not in self._unanswered

    def ask(self, method: str, *, timeout: float) -> object:
        """The client's result. None if it gives an error, or nothing in time."""
        number, results = next(self._numbers), SimpleQueue[object]()
        self._asked[number] = results
        self._send(id=number, method=method)
        try:
            return results.get(timeout=timeout)
        except Empty:
            return None
        finally:
            del self._asked[number]

    def _receive(self, message: Fields) -> Request | None:
        match {"params": None} | message:
            case {"id": int() | str() as name, "method": str(method), "params": dict() | None}:
                return Request(name, method, message.get("params") or {})
            case {"method": "notifications/cancelled", "params": {"requestId": int() | str()}}:
                self._unanswered.pop(message["params"]["requestId"], None)
            case {"method": str()} if "id" not in message:
                pass  # no other notification asks anything of us
            case {"id": int() | str() | None as name} if message.keys() & {"result", "error"}:
                if results := self._asked.get(name):
                    results.put(message.get("result"))
            case _:
                known = message["id"] if isinstance(message.get("id"), int | str) else None
                self._send(id=known, error={"code": INVALID_REQUEST, "message": "Not a request."})
        return None

    def _answer(self, request: Request, **outcome: Fields) -> None:
        if self._unanswered.pop(request.id, None):
            self._send(id=request.id, **outcome)

    def _send(self, **message: object) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":")).encode() + b"\n"
        with self._writing, suppress(OSError):  # a client that has gone also ends `requests`
            while line:
                line = line[os.write(self._output, line) :]
