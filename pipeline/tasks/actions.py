"""The tasks' actions and checks, for one job.

A failed task would stop all that depends on it, so an action records its failure in the report.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from pipeline import health, settings, views
from pipeline.base import terminal
from pipeline.base.errors import UserError, describe
from pipeline.base.files import stamp
from pipeline.erase import rescrub
from pipeline.hosts import READER_VERSION
from pipeline.ingest import tally
from pipeline.ingest.convert import Converter
from pipeline.ingest.discover import Discovery, discover
from pipeline.ingest.job import Job, Report
from pipeline.ingest.memo import Circumstances, Memo
from pipeline.learnings import instructions
from pipeline.privacy import pauses, rules_in_force
from pipeline.scrub import fingerprint
from pipeline.views import index
from pipeline.views.palace import record

Values = dict[str, Any]  # what doit keeps from a task's last run


class Transcript(NamedTuple):
    path: Path
    name: str  # of its task; a path may hold a secret, and doit stores names
    version: str  # of the file and of what reads it


class Actions:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.report = Report()
        self.converter = Converter(job.folder, only=job.projects)
        self.circumstances = Circumstances(job)
        chosen = settings.load()
        self.settings = chosen._replace(extract=job.extract or chosen.extract)

    @cached_property
    def discovery(self) -> Discovery:
        return discover(self.job.sources, self.settings)

    @property
    def keys(self) -> set[str] | None:
        return None if self.job.whole_archive else self.report.sessions

    def discover(self) -> None:
        tally.found(self.report, self.discovery)

    def transcripts(self) -> Iterator[Transcript]:
        for path in self.discovery.transcripts:
            version = ""
            with suppress(OSError):  # reading it will fail too, and say why
                log = stamp(Path(f"{path}-wal")) if path.suffix not in (".jsonl", ".json") else ""
                version = f"{stamp(path)} {log} {READER_VERSION}"
            yield Transcript(path, sha256(bytes(path)).hexdigest()[:16], version)

    def is_scrubbed(self, task: object, values: Values) -> bool:
        # Only a person can answer a pass that stopped to ask, so captures do not repeat it.
        is_waiting = self.job.background and values.get("refused") == fingerprint()
        return not self.job.force_scrub and (is_waiting or rules_in_force.are_current())

    def scrub(self) -> Values:
        with self._recording("scrub"):
            findings = rescrub.bring_up_to_date(force=self.job.force_scrub)
            self.report.scrubbed = findings.sessions
            self.report.notices += findings.notes
            return {}
        return {"refused": fingerprint()}

    def is_converted(self, task: object, values: Values, transcript: Transcript) -> bool:
        memo = Memo(**values) if values.keys() == set(Memo._fields) else None
        if not (memo and memo.version == transcript.version and self.circumstances.are_as_in(memo)):
            return False
        tally.passed_over(self.report, memo)
        return True

    def convert(self, transcript: Transcript) -> Values:
        converted, is_whole = tally.convert(self.report, self.converter, transcript.path)
        # One with a fault is read again, since the fault may go away.
        return Memo.of(transcript.version, converted)._asdict() if is_whole else {}

    def is_indexed(self) -> bool:
        return views.is_index_clean() and index.is_current(self.keys)

    def index(self) -> None:
        with self._recording("index"):
            views.update_index(self.keys)

    def are_learnings_filed(self) -> bool:
        with suppress(UserError):
            return instructions.is_current(self.keys)
        return False

    def instructions(self) -> None:
        with self._recording("instructions"):
            self.report.notices += instructions.update(self.keys)

    def is_mined(self) -> bool:
        can_decide = self.job.existing or (terminal.can_ask() and not self.job.background)
        if can_decide and record.undecided_doubles(self.settings):
            return False
        return record.is_current(self.settings, self.keys)

    def mine(self) -> None:
        from pipeline.views.palace import miner

        job = self.job
        mined = miner.mine(
            self.settings,
            self.keys,
            background=job.background,
            urgent=job.urgent,
            existing=job.existing,
        )
        self.report.filed += mined.filed
        self.report.errors += mined.errors

    def sync(self) -> None:
        from pipeline.views.team import syncing

        job = self.job
        synced = syncing.sync(
            self.settings, background=job.background, urgent=job.urgent, fetch=job.whole_archive
        )
        self.report.notices += filter(None, [synced.outage])
        self.report.errors += filter(None, [synced.error])

    def conclude(self) -> Report:
        report = self.report
        if self.job.whole_archive and (damage := health.outcomes().get("archive")):
            report.notices.append(damage.error)
        pauses.keep_corrections()
        if warning := pauses.clock_warning():
            report.notices.append(warning)
            health.record_failure("clock", warning)
        else:
            health.clear("clock")
        if report.skipped:
            path, reason = report.skipped[0]
            advice = "To stop hearing of it, add the file to `exclude` in your settings."
            health.record_failure("convert", f"Skipped {path}: {reason} {advice}")
        elif report.changed or self.job.whole_archive:
            health.record_success("convert")
        return report

    @contextmanager
    def _recording(self, step: str) -> Iterator[None]:
        try:
            yield
            health.record_success(step)
        except Exception as error:
            self.report.errors.append(describe(error))
            health.record_failure(step, describe(error))
