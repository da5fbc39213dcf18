"""Each view of `browse` on 5,000 sessions, against an empty request plus its query.

The server is the real one, in a thread of this process, so that a view and its query can take
turns. A query is all that the view reads: the index, the archive's files, settings and logs.
"""

import os
import statistics
import time
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta, timezone
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from threading import Thread
from urllib.parse import urlencode

from benchmarks.harness import print_table, scratch_home
from benchmarks.history import PROJECTS, Writer
from pipeline import erase
from pipeline.archive import projects, store
from pipeline.archive.admitted import Admitted
from pipeline.base import times
from pipeline.learnings import deciding, saving
from pipeline.model.project import Project
from pipeline.model.session import Exchange, Session
from pipeline.privacy import rules_in_force
from pipeline.privacy.targets import Target
from pipeline.scrub import fingerprint
from pipeline.search import recall
from pipeline.serve.page import app, briefing, conversation, health, learnings, markup, parameters
from pipeline.serve.page import projects as listing
from pipeline.serve.page.app import LOOPBACK, listen
from pipeline.serve.page.guard import Guard
from pipeline.views.table import Views

SESSIONS, LEARNINGS, RUNS, TARGET = 5000, 30, 15, 3
LENGTHS = (4, 42, 2000)  # exchanges: the median session, a long one, and an extreme
HOSTS = ("claude-code", "vscode", "copilot-cli")

Case = tuple[str, Callable[[], object], Callable[[], object]]  # name, view, query


class Visitor:
    def __init__(self) -> None:
        self.guard = Guard()
        application = app.create(self.guard)
        application.add_url_rule("/empty", "empty", lambda: "")
        self.form_key = application.jinja_env.globals["form_key"]
        self.server = listen(application, 0)
        Thread(target=self.server.serve_forever, daemon=True).start()

    def ask(self, path: str, form: dict[str, str] | None = None, **query: object) -> bytes:
        connection = HTTPConnection(LOOPBACK, self.server.port)
        connection.request(
            "POST" if form else "GET",
            f"{path}?{urlencode({**query, 'token': self.guard.token})}",
            form and urlencode({**form, "form_key": self.form_key}),
            {"Content-Type": "application/x-www-form-urlencoded"},
        )
        with connection.getresponse() as response:
            if response.status != 200:
                raise RuntimeError(f"{path} answered {response.status}")
            return response.read()

    def first_visit(self, path: str, **query: object) -> bytes:
        markup.markdown.cache_clear()
        return self.ask(path, **query)


def save_session(writer: Writer, project: Project, days_ago: float, length: int) -> str:
    start = datetime.now(timezone.utc) - timedelta(days_ago, minutes=length)
    branch = writer.random.choice(("main", f"feature/{writer.name()}"))
    exchanges = []
    for number in range(length):
        closing = f"{writer.prose(300)}\n\n- `{writer.name()}`: {writer.prose(300)}"
        if number % 4 == 1:
            code = (f"{writer.name()} = {writer.name()}({n}, 'x')" for n in range(10))
            closing += "\n\n```python\n" + "\n".join(code) + "\n```"
        narration = tuple(writer.prose(90) for _ in range(writer.random.randint(1, 5)))
        moment = times.normalise((start + timedelta(minutes=number)).isoformat())
        exchanges.append(
            Exchange(writer.prose(80), narration, closing, moment, writer.id(), branch)
        )
    session = Session(writer.random.choice(HOSTS), writer.id(), tuple(exchanges))._replace(
        started=exchanges[0].time, updated=exchanges[-1].time, project=project.id, wing=project.wing
    )
    store.save(Admitted(session))
    return session.key


def write_archive(home: Path, writer: Writer) -> tuple[str, list[str]]:
    """One of the projects, and the keys of its sessions with `LENGTHS`."""
    known = []
    for name in PROJECTS:
        (home / name / ".git").mkdir(parents=True)
        (home / name / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
        known.append(projects.register(projects.identify(str(home / name))))
    for number in range(SESSIONS - len(LENGTHS)):
        length = max(1, min(round(writer.random.lognormvariate(1.45, 1.05)), 42))
        save_session(writer, known[number % len(known)], 365 * number / SESSIONS, length)
    keys = [save_session(writer, known[0], 0, length) for length in LENGTHS]
    proposals = [deciding.proposed(writer.name(), writer.prose(80)) for _ in range(LEARNINGS)]
    saving.save(parameters.scope_named(known[0].id), proposals, "repository")
    rules_in_force.record(fingerprint())  # as a reseed does; else every read scrubs again
    Views().update()
    return known[0].id, keys


def cases(visitor: Visitor, writer: Writer, project: str, keys: list[str]) -> Iterator[Case]:
    ask, scope = visitor.ask, partial(parameters.scope_named, project)
    yield "Projects", partial(ask, "/"), listing.read_overview
    view = partial(ask, "/sessions", project=project)
    yield "A project's sessions", view, partial(listing.read_sessions, project)
    for name, words in {"a rare word": writer.words[900], "common words": "cache retry"}.items():
        query = partial(recall.recall, words, None, limit=20, keywords=True)
        yield f"Search, {name}", partial(ask, "/search", q=words), query
    for length, key in zip(LENGTHS, keys, strict=True):
        for name, visit in {"first visit": visitor.first_visit, "again": ask}.items():
            view = partial(visit, f"/sessions/{key}", at=length // 2)
            yield f"Session of {length:,}, {name}", view, partial(conversation.read, key)
    yield "Brief", partial(ask, "/brief", project=project), lambda: briefing.read(scope())
    yield "Learnings", partial(ask, "/learnings", project=project), lambda: learnings.read(scope())
    yield "Health", partial(ask, "/health"), health.read
    yield "Erase", partial(ask, "/erase"), parameters.all_scopes
    view = partial(ask, "/erase/preview", {"project": project})
    yield "Erase, preview", view, partial(erase.plan, Target.of_time(project=project))


def medians(*actions: Callable[[], object]) -> list[float]:
    """In milliseconds. The actions take turns, so that a busy moment hits all alike."""

    def timed(action: Callable[[], object]) -> float:
        start = time.perf_counter()
        action()
        return 1000 * (time.perf_counter() - start)

    rounds = [[timed(action) for action in actions] for _ in range(RUNS)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def main() -> None:
    with scratch_home() as home:
        os.environ.clear()
        os.environ.update(home.environment)
        os.chdir(home.folder)
        writer = Writer(1)
        project, keys = write_archive(home.folder, writer)
        visitor, rows = Visitor(), []
        for name, view, query in cases(visitor, writer, project, keys):
            page, reading, empty = medians(view, query, partial(visitor.ask, "/empty"))
            ratio = page / (empty + reading)
            figures = (f"{each:.1f}" for each in (page, reading, empty, ratio))
            rows.append((name, *figures, "yes" if ratio <= TARGET else "no"))
        print_table(("View", "ms", "Query, ms", "Empty, ms", "Ratio", f"Within {TARGET}"), rows)
        [checking] = medians(Views().is_current)
        print(f"A query of the index includes {checking:.1f} ms to check it against the archive.")


if __name__ == "__main__":
    main()
