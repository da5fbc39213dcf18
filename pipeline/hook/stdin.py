"""Reading a payload from a stream that may be empty, huge, a terminal or never closed."""

import json
import os
import sys
import time
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import suppress

from pipeline.base.errors import UserError
from pipeline.base.text import decode

PATIENCE = 2.0  # seconds
LARGEST = 256 * 2**20  # bytes; a payload holds at most one prompt and one answer
_CHUNK = 2**20


def read_payload(patience: float = PATIENCE) -> dict[str, object] | None:
    """The JSON object on stdin, as soon as it is whole. None if nothing was sent."""
    if sys.stdin is None or os.isatty(0):
        return None
    received = bytearray()
    for chunk in _chunks(time.monotonic() + patience):
        received += chunk
        if len(received) > LARGEST:
            raise UserError("The payload on stdin is too large. Send one JSON object.")
        if not chunk and received[-16:].rstrip(b" \t\r\n\0").endswith(b"}"):
            with suppress(UserError):
                return _parse(received)
    return _parse(received)


def _parse(received: bytearray) -> dict[str, object] | None:
    text = _decoded(received)
    if not text.strip():
        return None
    with suppress(ValueError, RecursionError):
        if isinstance(payload := json.loads(text, strict=False), dict):
            return payload
    raise UserError(
        "The payload on stdin is not a JSON object. `palace-keeper doctor` tests hooks."
    )


def _decoded(received: bytearray) -> str:
    """PowerShell may add byte order marks, or send UTF-16."""
    text = decode(received).lstrip("\ufeff")
    if sys.platform == "win32" and received.startswith(BOM_UTF8):
        # Cursor has Windows PowerShell read a UTF-8 file, which that takes for the code page.
        with suppress(UnicodeError):
            return text.encode("mbcs").decode()
    return text


def _chunks(deadline: float) -> Iterator[bytes]:
    """What arrives until the end or the deadline, with an empty chunk at each lull."""
    receive = _receiver()
    while (left := deadline - time.monotonic()) > 0:
        chunk = receive(min(left, 0.02))
        if chunk == b"":
            return
        yield chunk or b""


if sys.platform == "win32":

    def _receiver() -> Callable[[float], bytes | None]:
        """Windows cannot wait on a pipe with a time limit, so a thread reads it."""
        import queue
        import threading

        chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()

        def read() -> None:
            with suppress(OSError):
                while chunk := os.read(0, _CHUNK):
                    chunks.put(chunk)
            chunks.put(b"")

        def receive(timeout: float) -> bytes | None:
            with suppress(queue.Empty):
                return chunks.get(timeout=timeout)
            return None

        threading.Thread(target=read, daemon=True).start()
        return receive
else:

    def _receiver() -> Callable[[float], bytes | None]:
        from select import select

        return lambda timeout: os.read(0, _CHUNK) if select([0], [], [], timeout)[0] else None
