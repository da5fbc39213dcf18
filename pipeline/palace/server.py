"""A short conversation with MemPalace's MCP server.

This speaks JSON-RPC itself, since importing the MCP SDK would add a second to every search.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any

from pipeline import __version__
from pipeline.palace import program
from pipeline.palace.process import Running, failure_from, running
from pipeline.palace.program import Palace

PAGE = 100  # the most that MemPalace returns at once


class Server:
    def __init__(self, process: Running, timeout: float) -> None:
        self.process, self.timeout, self.numbers = process, timeout, count(1)

    def call(self, tool: str, **arguments: object) -> dict[str, Any]:
        given = {name: value for name, value in arguments.items() if value is not None}
        result = self.request("tools/call", name=f"mempalace_{tool}", arguments=given)
        try:
            answer: dict[str, Any] = json.loads(result["content"][0]["text"])
        except (LookupError, ValueError):
            raise failure_from(f"its answer to {tool} is not JSON") from None
        if answer.get("error"):
            raise failure_from(str(answer["error"]))
        return answer

    def drawers(self, wing: str | None = None) -> Iterator[dict[str, Any]]:
        """Every drawer, with its metadata and the start of its text."""
        for offset in count(0, PAGE):
            page = self.call("list_drawers", wing=wing, limit=PAGE, offset=offset)["drawers"]
            yield from page
            if len(page) < PAGE:
                return

    def add_filler(self) -> str:
        """Write a drawer that says nothing, and return its id."""
        added = self.call("add_drawer", wing="general", room="general", content="purging")
        return str(added["drawer_id"])

    def delete(self, drawer_ids: list[str]) -> None:
        for start in range(0, len(drawer_ids), PAGE):
            self.call("delete_drawers", drawer_ids=drawer_ids[start : start + PAGE])

    def request(self, method: str, **parameters: object) -> dict[str, Any]:
        number = next(self.numbers)
        self.send(id=number, method=method, params=parameters)
        while (line := self.process.next_line(self.timeout)) is not None:
            with suppress(ValueError, AttributeError):
                if (reply := json.loads(line)).get("id") == number:
                    if "error" in reply:
                        raise failure_from(str(reply["error"].get("message")))
                    return dict(reply["result"])
        raise self.process.failure()

    def send(self, **message: object) -> None:
        self.process.send(json.dumps({"jsonrpc": "2.0", **message}))


@contextmanager
def connect(palace: Palace, *, timeout: float, read_only: bool = True) -> Iterator[Server]:
    settings = palace.settings._replace(palace=str(palace.folder))
    with running(program.server_command(settings, read_only=read_only), palace) as process:
        server = Server(process, timeout)
        client = {"name": "palace-keeper", "version": __version__}
        server.request(
            "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client
        )
        server.send(method="notifications/initialized")
        try:
            yield server
        finally:
            if read_only:  # it has nothing to finish, and its own exit is slow
                process.process.terminate()
