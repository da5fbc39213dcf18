"""Four projects' published sessions, archived and then replayed in time order.

Needs `TEST_DATA`, with `samples/projects/NAME.tar.xz`.
"""

import json
import os
import re
import shutil
import tarfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.harness import Home, scratch_home
from pipeline.archive import store
from pipeline.archive.admitted import Admitted
from pipeline.base import folders
from pipeline.model.session import Session
from pipeline.privacy.scope import Scope, scope_of
from pipeline.views.table import Views

TUNED_ON, HELD_OUT = ("cli", "oh-my-posh"), ("cc-backend", "agentv")


class Moment(NamedTuple):
    """Just before an exchange."""

    time: str
    session: Session
    position: int


class History(NamedTuple):
    home: Home
    scope: Scope
    sessions: Sequence[Session]

    def replay(self, *, every_exchange: bool = False) -> Iterator[Moment]:
        """Each session's start, with the archive as it was then. A fork starts after its copies."""
        shutil.rmtree(folders.archive() / "sessions", ignore_errors=True)
        Views().update()
        moments = [
            Moment(exchange.time, session, position)
            for session in self.sessions
            for position, exchange in enumerate(session.exchanges)
        ]
        moments.sort(key=lambda each: (each.time, each.position, each.session.updated))
        said, started, waiting = set(), set(), {}
        for moment in moments:
            time, session, position = moment
            exchange = session.exchanges[position]
            if (exchange.id, time) in said:
                continue
            said.add((exchange.id, time))
            if every_exchange or session.key not in started:
                for each in waiting.values():
                    store.save(Admitted(each))
                Views().update(list(waiting))
                waiting.clear()
                started.add(session.key)
                yield moment
            so_far = session.exchanges[: position + 1]
            waiting[session.key] = session._replace(exchanges=so_far, updated=time)


@contextmanager
def archived(name: str, **variables: str) -> Iterator[History]:
    """One history in a scratch home, with all its authors' checkouts pooled into one repository."""
    sample = Path(os.environ["TEST_DATA"], "samples", "projects", f"{name}.tar.xz")
    with (
        scratch_home(TZ="UTC", **variables) as home,
        patch.dict(os.environ, home.environment, clear=True),
    ):
        repository, transcripts = home.folder / name, home.folder / "transcripts"
        (repository / ".git").mkdir(parents=True)
        transcripts.mkdir()
        with tarfile.open(sample) as files:
            for member in (member for member in files if member.name.endswith(".jsonl")):
                text = _moved(files.extractfile(member).read().decode(), repository)
                (transcripts / Path(member.name).name).write_text(text, encoding="utf-8")
        home.run("palace-keeper", "reseed", "--convert-only", transcripts)
        shutil.rmtree(transcripts)
        scope = scope_of(repository)
        sessions = [each._replace(project=scope.project.id) for each in store.sessions()]
        yield History(home, scope, sessions)


def _moved(transcript: str, repository: Path) -> str:
    """With its folder replaced where a path is a field's whole value. Commands stay as typed."""
    found = re.search(r'"cwd": ?"((?:[^"\\]|\\.)+)"', transcript)
    new = json.dumps(str(repository))[1:-1]
    return transcript.replace(f':"{found[1]}', f':"{new}') if found else transcript
