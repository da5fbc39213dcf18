"""The tasks' actions and checks, for one job."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from doit.exceptions import TaskFailed

from pipeline import health, notices, settings
from pipeline.archive import store
from pipeline.base import folders, parallel, terminal
from pipeline.base.errors import UserError, describe
from pipeline.base.files import clear_partial_files
from pipeline.hosts import reading_of
from pipeline.hosts.reading.databases import stamp_of
from pipeline.ingest import secrets, tally, upgrade
from pipeline.ingest.bookmarks import Bookmark
from pipeline.ingest.convert import Converter
from pipeline.ingest.discover import Discovery, discover
from pipeline.ingest.job import Job, Report
from pipeline.ingest.memo import Circumstances, Memo
from pipeline.ingest.mirror import membership
from pipeline.learnings import upkeep
from pipeline.privacy import digests, exclusions, pauses, rules_in_force
from pipeline.scrub import fingerprint
from pipeline.tasks.state import Unless
from pipeline.views import dictations, vectors
from pipeline.views.palace import record, shelf
from pipeline.views.palace.program import own_palace
from pipeline.views.table import Derived, Views

if TYPE_CHECKING:
    from pipeline.views.palace.miner import Miner, Waiting

MANY = 50  # transcripts, from which on other cores save more time than they take to start

Values = dict[str, Any]  # what doit keeps from a task's last run


class Transcript(NamedTuple):
    file: str
    version: str  # of the file and of what reads it, taken before it is read


class Actions:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.report = Report(sessions=set(job.archived or ()))
        self.converter = Converter(job.folder, only=job.projects, reread=job.reread)
        self.circumstances = Circumstances(job)
        self.views = Views()
        self.users_settings = settings.load()
        self.settings = self.users_settings._replace(
            extract=job.extract or self.users_settings.extract
        )

    @property
    def keys(self) -> set[str] | None:
        """Those of the sessions that this job is about, unless that is all."""
        return None if self.job.whole_archive else self.report.sessions

    # discover, scrub and convert

    @cached_property
    def discovery(self) -> Discovery:
        if self.job.archived is not None:
            return Discovery(files=[], looked_in=[], missing=[])
        return discover(self.job.sources, self.settings)

    def discover(self) -> None:
        upgrade.announce()
        if self.job.whole_archive:
            health.clear("archive")  # a fault that remains is met, and recorded, again
            clear_partial_files(folders.home(), and_below=True)
        with self._recording("discover"):
            if self.job.rebuild:
                from pipeline.views.palace.miner import retire_all

                retire_all(self.settings)
                self.views.discard()
            if self.job.whole_archive and store.conflict_copies():
                from pipeline.erase import conflicts

                conflicts.fold_all()
            exclusions.keep_up(None if self.job.whole_archive else self.job.folder)
            tally.found(self.report, self.discovery)
            health.clear("discover")

    def is_scrubbed(self, saved: Values) -> bool:
        # Only a person can answer a pass that stopped to ask, so captures do not repeat it.
        is_waiting = self.job.background and saved.get("refused") == fingerprint()
        return not self.job.force_scrub and (is_waiting or rules_in_force.are_current())

    def scrub(self) -> Values:
        from pipeline.erase import rescrub

        with self._recording("scrub"):
            findings = rescrub.bring_up_to_date(force=self.job.force_scrub)
            self.report.scrubbed = findings.sessions
            self.report.notices += findings.notes
            health.record_success("scrub")
            return {}
        return {"refused": fingerprint()}

    def transcripts(self) -> Iterator[tuple[str, Transcript]]:
        """Each with its task's name."""
        for file in self.discovery.files:
            try:
                mark = self.discovery.stamps.get(file) or stamp_of(file)
                version = f"{mark} {reading_of(file)} {self.settings.activity}"
            except OSError:  # reading it will fail too, and say why
                version = ""
            yield f"convert:{sha256(os.fsencode(file)).hexdigest()[:16]}", Transcript(file, version)

    def is_converted(self, transcript: Transcript, saved: Values) -> bool:
        memo = Memo.saved_as(saved)
        if not (memo and memo.version == transcript.version and self.circumstances.are_as_in(memo)):
            return False
        tally.passed_over(self.report, memo)
        return True

    def read_ahead(self, files: list[str]) -> None:
        if self.job.parallel and len(files) >= MANY:
            parallel.start()
            self.converter.readings.expect(files)

    def convert(self, transcript: Transcript, saved: Values) -> Values:
        memo = None if self.job.rebuild or self.job.reread else Memo.saved_as(saved)
        bookmark = Bookmark.saved_as(memo.bookmark) if memo and memo.bookmark else None
        path = Path(transcript.file)
        converted, is_whole = tally.convert(self.report, self.converter, path, bookmark)
        # One with a fault is read again, since the fault may go away.
        return Memo.of(transcript.version, converted)._asdict() if is_whole else {}

    @cached_property
    def mirror_folder(self) -> Path | None:
        """If this job is to use it."""
        if self.job.mirror or not self.job.background:
            with self._recording("mirror"):
                return membership.folder()
        return None

    def receive(self) -> None:
        if self.mirror_folder:
            from pipeline.tasks import mirroring

            mirroring.receive(self.mirror_folder, self.report)

    def send(self) -> None:
        if self.mirror_folder:
            from pipeline.tasks import mirroring

            mirroring.send(self.mirror_folder, self.report)

    def are_secrets_spread(self) -> bool:
        with suppress(UserError):
            return not digests.pending()
        return False

    def spread_secrets(self) -> None:
        with self._recording("secrets"):
            self.report.sessions |= secrets.spread(self.converter.secrets)
            health.clear("secrets")

    # derive, index and instructions

    def sessions(self) -> Iterator[tuple[str, str, str, str]]:
        """For each: its task's name, its key, its file and that file's stamp."""
        # What else has changed during an idle sweep can wait for the next; the index looks itself.
        is_idle = self.job.background and self.keys is None and self.report.is_idle
        is_known = is_idle and not self.mirror_folder
        stamps = self.circumstances.all_stamps if is_known else store.stamps(self.keys)
        keys = sorted(stamps)
        for key, file in zip(keys, store.files_of(keys), strict=True):
            yield f"derive:{key}", key, file, stamps[key]

    def configuration(self) -> dict[str, object]:
        """All but a session itself that its views depend on."""
        used = {name: getattr(self.users_settings, name) for name in Views.SETTINGS}
        return {"views": self.views.versions(), **used}

    def targets(self, saved: Values) -> list[str]:
        """Which segments a session has is known once it has been derived."""
        return [shelf.present_name(file) for file in saved.get("files", ())]

    def reasons_to_derive(self, saved: Values) -> list[Unless]:
        if self.job.rebuild:
            return [Unless("the views are being rebuilt")]
        return [] if "files" in saved else [Unless("it has not been derived yet")]

    def has_targets(self, saved: Values) -> bool:
        return all(os.path.exists(target) for target in self.targets(saved))

    def derive(self, key: str, earlier: Derived | None) -> Values:
        with self._recording("index"), suppress(store.TooNew, PermissionError):  # see `index`
            return {"files": self.views.derive(key, earlier)}
        return {}

    def is_indexed(self) -> bool:
        return self.views.is_current(self.keys)

    def index(self) -> Values:
        with self._recording("index"):
            self.views.update(self.keys)
            parallel.stop()
            if not self.report.errors:
                health.record_success("index")
        return {"has run": True}

    def are_learnings_filed(self) -> bool:
        with suppress(UserError):
            return not (dictations.waiting(self.keys) or self._changed_logs())
        return False

    def instructions(self) -> None:
        with self._recording("instructions"):
            self.report.notices += dictations.file(self.keys)
            self.report.notices += upkeep.read_again(self._changed_logs())
            health.record_success("instructions")

    def _changed_logs(self) -> list[Path]:
        if self.keys is None:
            return upkeep.changed_logs()
        return upkeep.changed_logs({session.folder for session in store.sessions(self.keys)})

    # embed, palace, mine and sync

    def is_embedded(self) -> bool:
        with suppress(OSError, sqlite3.Error):  # `embed` will meet it too, and say why
            return not vectors.behind(self.keys)
        return False

    def embed(self) -> None:
        with self._recording("embed"):
            vectors.embed(self.settings, self.keys, background=self.job.background)
            health.record_success("embed")

    @cached_property
    def miner(self) -> "Miner":
        from pipeline.views.palace.miner import Miner

        job = self.job
        return Miner(own_palace(self.settings), background=job.background, urgent=job.urgent)

    def is_mined(self) -> bool:
        return self._is_mined

    @cached_property
    def _is_mined(self) -> bool:
        can_decide = self.job.existing or (terminal.can_ask() and not self.job.background)
        if can_decide and record.undecided_doubles(self.settings):
            return False
        return record.is_current(self.settings, self.keys)

    @cached_property
    def _backlog(self) -> dict[str, list["Waiting"]]:
        """By wing, that with the newest session first. What belongs in no wing is under ""."""
        backlog: dict[str, list[Waiting]] = {}
        for waiting in () if self._is_mined else self.miner.queue(self.keys):
            backlog.setdefault(waiting.destination.wing, []).append(waiting)
        return backlog

    def prepare_palace(self) -> None:
        with self._mining():
            self.miner.prepare(self.keys, self.job.existing)
            self.miner.file(self._backlog.get("", []))

    def wings(self) -> dict[str, list["Waiting"]]:
        """Each wing with what it lacks. One that lacks nothing is named only to a person."""
        if self._has_mining_failed:
            return {}
        is_watched = self.job.whole_archive and not self.job.background
        others = record.wings(self.settings) if is_watched else ()
        return {wing: self._backlog.get(wing, []) for wing in (*self._backlog, *others) if wing}

    def mine(self, wing: str, waiting: list["Waiting"]) -> None:
        if not self._has_mining_failed:  # it would only fail again, after the same wait
            with self._mining():
                self.miner.file(waiting, wing)

    @property
    def _has_mining_failed(self) -> bool:
        return not self._is_mined and bool(self.miner.result.errors)

    @contextmanager
    def _mining(self) -> Iterator[None]:
        with self._recording("mine"), self.miner.recording():
            yield
        self.report.filed = self.miner.result.filed
        # Without a model, `embed` has said the same.
        told = tuple(self.report.errors)
        self.report.errors += [e for e in self.miner.result.errors if not e.startswith(told)]

    def sync(self) -> None:
        from pipeline.views.team import syncing

        job = self.job
        with self._recording("team"):
            synced = syncing.sync(
                self.settings, background=job.background, urgent=job.urgent, fetch=job.whole_archive
            )
            self.report.notices += filter(None, [synced.outage])
            self.report.errors += filter(None, [synced.error])

    # The end of a run

    def is_quiet(self) -> bool:
        """Whether the run has nothing to tell so far."""
        return not (self.report.has_failed or self.report.notices or self.report.scrubbed)

    def conclude(self, goal: str) -> TaskFailed | None:
        """Record how the run went, and fail if any task has recorded a failure."""
        report = self.report
        if goal.startswith("derive"):
            self.index()  # which writes the last batch of rows
        if self.job.archived is None and goal != "discover":
            with self._recording("clock"):
                self._check_clock()
            self._record_conversion()
        if not self.job.background:
            report.notices += notices.take()
        return TaskFailed("See the messages above.", report=False) if report.has_failed else None

    def _check_clock(self) -> None:
        pauses.keep_corrections()
        if warning := pauses.clock_warning():
            self.report.notices.append(warning)
            health.record_failure("clock", warning)
        else:
            health.clear("clock")

    def _record_conversion(self) -> None:
        report = self.report
        if self.job.whole_archive and (damage := health.outcomes().get("archive")):
            report.notices.append(damage.error)
        is_everywhere = self.job.whole_archive and not self.job.sources
        health.record_unreadable(report.skipped, None if is_everywhere else self.discovery.files)
        if report.skipped:
            (path, reason), *others = report.skipped
            advice = "To stop hearing of it, add the file to `exclude` in your settings."
            advice += f" `palace-keeper status` names {len(others):,} more." if others else ""
            health.record_failure("convert", f"Skipped {path}: {reason} {advice}")
        elif report.changed or self.job.whole_archive:
            health.record_success("convert")

    @contextmanager
    def _recording(self, step: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if (message := describe(error)) not in self.report.errors:
                self.report.errors.append(message)
                health.record_failure(step, message)
