"""Talking to the person at the terminal. Results go to stdout, and all else to stderr."""

import errno
import io
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, TextIO

from pipeline.base.text import inert as inert
from pipeline.base.text import inert_json

STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36"}
_ESCAPE_CODES = 4  # Windows's ENABLE_VIRTUAL_TERMINAL_PROCESSING


def use_utf8() -> None:
    """Windows would otherwise use a code page for pipes, and fail on most of the world's text."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="\n")  # and would turn a text's own CR LF into CR CR LF


def is_closed_pipe(error: Exception) -> bool:
    """Windows reports one as an invalid argument."""
    if sys.platform == "win32" and isinstance(error, OSError) and not error.filename:
        return error.errno in (errno.EINVAL, errno.EPIPE)
    return isinstance(error, BrokenPipeError)


def print_json(value: object) -> None:
    # PowerShell decodes what is piped to it by a code page, which only ASCII survives.
    is_escaped = sys.platform == "win32" and not sys.stdout.isatty()
    print(inert_json(json.dumps(value, ensure_ascii=is_escaped, indent=2)))


def warn(message: str) -> None:
    print(inert(message), file=sys.stderr)


def styled(text: str, style: Literal["bold", "dim", "red", "green", "yellow", "cyan"]) -> str:
    """Colour, on a terminal only, and never with NO_COLOR."""
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not sys.stdout.isatty():
        return text
    return f"\x1b[{STYLES[style]}m{text}\x1b[0m" if _is_console(sys.stdout, colour=True) else text


def can_ask() -> bool:
    return sys.stdin is not None and all(
        stream.isatty() and _is_console(stream) for stream in (sys.stdin, sys.stderr)
    )


def _is_console(stream: TextIO, *, colour: bool = False) -> bool:
    """To Windows NUL is a terminal too, and a console shows colours only once it is asked to."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        if not kernel.GetConsoleMode(handle, ctypes.byref(mode)):
            return False
        return not colour or bool(kernel.SetConsoleMode(handle, mode.value | _ESCAPE_CODES))
    return True


def confirm(question: str) -> bool:
    """Ask a yes-or-no question. With nobody to ask, the answer is no."""
    if not can_ask():
        return False
    sys.stdout.flush()  # a pipe, as to `tee`, would hold back what the question is about
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Progress:
    def __init__(self, total: int, show: Callable[[int], None]) -> None:
        self.total, self.done, self.show = total, 0, show

    def advance(self) -> None:
        self.done = min(self.done + 1, self.total)
        self.show(self.done)

    def leave(self, remaining: int) -> None:
        """Catch up with what was passed over in silence."""
        self.done = max(self.done, self.total - remaining)
        self.show(self.done)


@contextmanager
def progress_bar(label: str, total: int, *, hidden: bool) -> Iterator[Progress]:
    if hidden or not total or not sys.stderr.isatty():
        yield Progress(total, lambda done: None)
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with progress.Progress(
        label,
        *columns,
        "left",
        console=Console(stderr=True),
        refresh_per_second=2,
        speed_estimate_period=180,
        transient=True,
    ) as bar:
        task = bar.add_task("", total=total)
        yield Progress(total, lambda done: bar.update(task, completed=done))
