"""Running MemPalace's command line and its MCP server: with a time limit, and with no telemetry.

This speaks JSON-RPC itself, since importing the MCP SDK would add a second to every search.
"""

import json
import queue
import re
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from typing import IO, Any

from pipeline import __version__
from pipeline.base import environment, folders
from pipeline.base.errors import UserError
from pipeline.base.files import make_private_folder
from pipeline.scrub import scrub
from pipeline.views.palace import chroma, program
from pipeline.views.palace.program import QUIET, Palace


class PalaceError(UserError):
    """MemPalace is missing, slow, locked or failing."""


class PalaceLocked(PalaceError):
    pass


class Running:
    """A MemPalace process, whose output is read line by line."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.process = process
        self.lines: queue.Queue[str | None] = queue.Queue()
        self.last_words: deque[str] = deque(maxlen=30)
        self.readers = [
            threading.Thread(target=self._read, args=(stream, deliver), daemon=True)
            for stream, deliver in ((process.stdout, self.lines.put), (process.stderr, self._note))
        ]
        for reader in self.readers:
            reader.start()

    def send(self, line: str) -> None:
        assert self.process.stdin
        with suppress(OSError):  # it has exited, which the next read reports with the reason
            self.process.stdin.write(line.encode() + b"\n")
            self.process.stdin.flush()

    def next_line(self, timeout: float, meanwhile: Callable[[], None] = lambda: None) -> str | None:
        """The next line of output, or None at its end."""
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline:
            meanwhile()
            with suppress(queue.Empty):
                return self.lines.get(timeout=0.2)
        raise PalaceError("MemPalace did not answer in time, and was stopped.")

    def check_exit(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(timeout=30)
        if self.process.returncode != 0:
            raise self.failure()

    def failure(self) -> PalaceError:
        self.readers[1].join(timeout=2)
        said = "\n".join(list(self.last_words))
        return failure_from(said or f"it exited with status {self.process.poll()}")

    def _note(self, line: str | None) -> None:
        if line and line.strip():
            self.last_words.append(line.strip())

    @staticmethod
    def _read(stream: IO[bytes], deliver: Callable[[str | None], None]) -> None:
        with stream:
            for line in stream:
                deliver(line.decode(errors="replace"))
        deliver(None)


def failure_from(said: str) -> PalaceError:
    if held := re.search(r"is held by (PID \d+)?|[Pp]eer.*writer", said):
        return PalaceLocked(
            f"The palace is locked by another MemPalace ({held[1] or 'a server or a mine'}). "
            "Close it, or start its MCP server with --read-only."
        )
    if needed := re.search(r"requires sqlite3 >= (\d+\.\d+)", said):
        return PalaceError(
            f"MemPalace's store, Chroma, needs SQLite {needed[1]} or later, and its Python has an "
            "older one. Install with a newer Python (uv's and conda's bring their own SQLite), or "
            "set `mempalace_command` to a MemPalace in one. Chats are archived meanwhile."
        )
    cause = scrub(said).splitlines()[-1][:300].rstrip(".")
    return PalaceError(f"MemPalace failed: {cause}. `palace-keeper doctor` tests it.")


@contextmanager
def running(
    command: list[str], palace: Palace, variables: Mapping[str, str] = {}
) -> Iterator[Running]:
    chroma.undo_killed_write(palace)
    pipes = {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}
    inherited = environment.without(palace.unset)
    try:
        process = subprocess.Popen(
            command,
            cwd=make_private_folder(folders.run()),
            env={**inherited, **QUIET, **pipes, **palace.variables, **variables},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        raise PalaceError(
            f"MemPalace cannot be started: {command[0]}: {error.strerror}. "
            "Install it, or correct `mempalace_command` in your settings."
        ) from None
    try:
        yield Running(process)
    finally:
        _stop(process)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    assert process.stdin
    with suppress(OSError):
        process.stdin.close()
    for insist in (process.terminate, process.kill):
        with suppress(subprocess.TimeoutExpired):
            process.wait(timeout=2)
            return
        insist()
    process.wait()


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
