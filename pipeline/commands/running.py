"""Running a command, and turning its failure into a message and an exit status."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Callable

from pipeline import notices
from pipeline.base import terminal
from pipeline.base.errors import describe
from pipeline.ingest import upgrade
from pipeline.settings import layers

_FOR_PROGRAMS = ("capture", "completion", "hook", "mcp")
GC_THRESHOLD = 100_000  # new objects; at the usual 700, a large archive is looked over and over


def run(options: Namespace) -> int:
    may_write = not getattr(options, "dry_run", False)
    if may_write and options.command_name not in _FOR_PROGRAMS:
        upgrade.announce()
        if upgrade.ACTIVITY in notices.untold():
            terminal.warn(upgrade.ACTIVITY.message)
            notices.mark_told([upgrade.ACTIVITY])
    status: int = options.run(options)
    if may_write:
        layers.keep_for_later()
    return status


def exit_status_of(command: Callable[[], int]) -> int:
    terminal.use_utf8()
    gc.set_threshold(GC_THRESHOLD)
    try:
        status = command()
        sys.stdout.flush()
    except (Exception, KeyboardInterrupt) as error:
        return explain(error)
    return status


def explain(error: BaseException) -> int:
    """Tell the person what went wrong, and return the exit status for it."""
    if not isinstance(error, Exception):
        terminal.warn("Interrupted. Run the command again to carry on.")
        return 130
    if terminal.is_closed_pipe(error):
        # Python would complain again when it flushes stdout on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    if os.environ.get("PALACE_KEEPER_TRACEBACK"):
        raise error
    terminal.warn(f"palace-keeper: {describe(error)}")
    return 1
