"""Saving and removing a project's learnings, wherever they are kept."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pipeline.archive import projects
from pipeline.base.locks import lock
from pipeline.learnings import deciding, stored
from pipeline.learnings.deciding import Outcome, Proposal
from pipeline.learnings.log import logfile, places
from pipeline.learnings.log.logfile import ChangedMeanwhile, LogFile
from pipeline.learnings.stored import Record
from pipeline.model.learning import Audience
from pipeline.privacy.scope import Scope

_RETRIES = 4


class Saved(NamedTuple):
    audience: Audience
    log: Path | None  # the file, if the audience is the repository
    outcomes: list[Outcome]


def save(
    scope: Scope,
    proposals: Sequence[Proposal],
    audience: Audience | None = None,
    *,
    session: str = "",
    dry_run: bool = False,
) -> Saved:
    """Without an audience, learnings go to the log if there is one, and else are private."""
    if dry_run:
        return _plan(scope, stored.read_log(scope), proposals, audience)
    with lock("learnings"):
        for _ in range(_RETRIES):
            with suppress(ChangedMeanwhile):
                return _save(scope, proposals, audience, session)
        return _save(scope, proposals, audience, session)


def remove(scope: Scope, ids: Collection[str]) -> None:
    with lock("learnings"), stored.editing() as records:
        file = stored.read_log(scope)
        if file and any(row.learning.id in ids for row in file.rows):
            logfile.write(file, add=(), drop=ids)
        doomed = [
            record for record in stored.seen_from(scope, records) if record.learning.id in ids
        ]
        records[:] = [record for record in records if record not in doomed]


def _plan(
    scope: Scope, file: LogFile | None, proposals: Sequence[Proposal], audience: Audience | None
) -> Saved:
    audience = audience or ("repository" if file and file.log else "private")
    log = places.required_log_path(scope) if audience == "repository" else None
    threshold = scope.settings.duplicate_threshold
    return Saved(
        audience,
        log,
        deciding.decide(proposals, stored.with_rows_of(scope, file), audience, threshold),
    )


def _save(
    scope: Scope, proposals: Sequence[Proposal], audience: Audience | None, session: str
) -> Saved:
    file = stored.read_log(scope)
    saved = _plan(scope, file, proposals, audience)
    replaced = {o.replaced: o.final_id for o in saved.outcomes if o.replaced}
    gone = {old.id for old in replaced}
    added = [o.learning for o in saved.outcomes if o.is_saved and o.learning.id not in gone]
    project = projects.register(scope.project).id
    history = [Record(project, old.audience, old.learning, by) for old, by in replaced.items()]
    private = (
        [] if saved.log else [Record(project, saved.audience, new, "", session) for new in added]
    )
    # The history comes first: a row that is still in the table outranks its entry there.
    _keep(scope, [record for record in history if record.audience == "repository"])
    rows = added if saved.log else []
    if file and (rows or any(row.learning.id in gone for row in file.rows)):
        logfile.write(file, add=rows, drop=gone)
    elif file and file.log:
        logfile.prepare(file)
    _keep(scope, history + private)
    finals = (outcome.final for outcome in saved.outcomes)
    stored.note_times(zip(finals, (proposal.time for proposal in proposals), strict=True))
    return saved


def _keep(scope: Scope, new: Sequence[Record]) -> None:
    """Add records, in place of any that this project has with the same text."""
    if new:
        ids = {record.learning.id for record in new}
        with stored.editing() as records:
            outdated = [old for old in stored.seen_from(scope, records) if old.learning.id in ids]
            sessions = {old.learning.id: old.session for old in outdated}
            records[:] = [record for record in records if record not in outdated]
            for record in new:
                # One that is being replaced stays the same record to other computers.
                same = [o for o in outdated if record.replaced_by and o.learning == record.learning]
                old = min((o for o in same if o.uid), key=lambda o: o.uid, default=record)
                session = record.session or sessions.get(record.learning.id, "")
                records.append(old._replace(replaced_by=record.replaced_by, session=session))
