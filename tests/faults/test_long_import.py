"""A long import, watched and interrupted. `TEST_SESSIONS=2000` is the long form."""

import os
import re
import signal
import subprocess
from datetime import datetime, timezone

import pytest

from benchmarks.history import BYTES_PER_EXCHANGE, PROJECTS, Writer, write_history, write_session
from pipeline.archive import store
from pipeline.base.locks import lock

pty = pytest.importorskip("pty")

SESSIONS = int(os.environ.get("TEST_SESSIONS", "150"))
HUGE = SESSIONS * 100_000  # bytes


def test_it_shows_progress_can_be_searched_half_done_and_carries_on(user):
    write_history(user.home, SESSIONS - 1)
    start = datetime(2026, 1, 1, tzinfo=timezone.utc)
    write_session(user.home, Writer(seed=4), PROJECTS[0], start, HUGE // BYTES_PER_EXCHANGE)
    screen, terminal = pty.openpty()
    with (
        lock("index"),  # so that it cannot finish first
        subprocess.Popen(
            ["palace-keeper", "reseed", "--convert-only"],
            stderr=terminal,
            env=user.environment(TERM="xterm"),
            # A shell's background job ignores Ctrl-C, and passes that on.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as reseed,
    ):
        os.close(terminal)
        shown = b""
        while not re.search(rb"Reading transcripts.* [1-9]\d+/%d" % SESSIONS, shown, re.DOTALL):
            shown += re.sub(rb"\x1b\[[\d;]*m", b"", os.read(screen, 4096))
        reseed.send_signal(signal.SIGINT)
    os.close(screen)
    assert reseed.returncode == 130
    archived = len(store.stamps())
    assert archived >= 10
    assert user.json("recall", "the queue timeout", "--keywords", "--all-projects")
    resumed = user.json("reseed", "--convert-only")
    assert (resumed["unchanged"], resumed["converted"]) == (archived, SESSIONS - archived)
