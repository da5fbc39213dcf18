"""Running MemPalace: with a time limit, with its telemetry off, and leaving no process behind."""

import os
import queue
import re
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO

from pipeline import folders
from pipeline.errors import UserError
from pipeline.files import make_private_folder
from pipeline.palace.program import QUIET, Palace
from pipeline.scrub import scrub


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
    cause = scrub(said).splitlines()[-1][:300].rstrip(".")
    return PalaceError(f"MemPalace failed: {cause}. `palace-keeper doctor` tests it.")


@contextmanager
def running(
    command: list[str], palace: Palace, variables: Mapping[str, str] = {}
) -> Iterator[Running]:
    pipes = {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}
    try:
        process = subprocess.Popen(
            command,
            cwd=make_private_folder(folders.run()),
            env={**os.environ, **QUIET, **pipes, **palace.variables, **variables},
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
