"""Correcting a learning where it stands. Unlike a replacement, an edit leaves no history."""

from typing import NamedTuple

from pipeline.base.errors import UserError
from pipeline.base.locks import lock
from pipeline.learnings import deciding, stored
from pipeline.learnings.log import logfile
from pipeline.learnings.stored import Record
from pipeline.model.learning import KnownLearning, Learning
from pipeline.privacy.scope import Scope


class Edit(NamedTuple):
    before: KnownLearning
    after: KnownLearning


def edit(
    scope: Scope,
    name: str,
    *,
    topic: str | None = None,
    decision: str | None = None,
    rationale: str | None = None,
    dry_run: bool = False,
) -> Edit:
    """Change the texts that are given. The learning keeps its date, its audience and its place.

    Its id follows its text, so pass both ids to `brief.pins.follow_learning`.
    """
    texts = (topic, decision, rationale)
    if dry_run:
        return _planned(stored.current(scope), name, texts)
    with lock("learnings"):
        file = stored.read_log(scope)
        before, after = planned = _planned(stored.with_rows_of(scope, file), name, texts)
        if after != before:
            if file and before.audience == "repository":
                logfile.rewrite_row(file, before.id, after.learning)
            _edit_records(scope, before.id, after.learning)
            stored.note_times([(after.learning, stored.times().get(stored.time_key(before), ""))])
    return planned


def _planned(known: list[KnownLearning], name: str, texts: tuple[str | None, ...]) -> Edit:
    before = deciding.only_named(name, known, "nothing was changed")
    if before.replaced_by:
        raise UserError(f"{before.id} was replaced by {before.replaced_by}. Edit that one.")
    topic, decision, rationale = (
        old if new is None else new for old, new in zip(before.learning[1:], texts, strict=True)
    )
    admitted = deciding.proposed(topic, decision, rationale).learning
    # A row that a person typed may have no date or topic, and is given none.
    learning = admitted._replace(
        date=before.date, topic=admitted.topic if topic or before.topic else ""
    )
    if learning.id != before.id and any(k.id == learning.id and not k.replaced_by for k in known):
        raise UserError(f"{learning.id} says that already. Remove {before.id} instead.")
    return Edit(before, KnownLearning.of(learning, before.audience))


def _edit_records(scope: Scope, old_id: str, new: Learning) -> None:
    with stored.editing() as records:
        ours = stored.seen_from(scope, records)
        # An edit back to what it once replaced must not leave it replaced by itself.
        revived = [r for r in ours if r.learning.id == new.id and r.replaced_by]
        records[:] = [
            _edited(record, old_id, new) if record in ours else record
            for record in records
            if record not in revived
        ]


def _edited(record: Record, old_id: str, new: Learning) -> Record:
    if record.replaced_by == old_id:
        return record._replace(replaced_by=new.id)
    if record.learning.id == old_id and not record.replaced_by:
        # Made anew: between computers, the text of one record can only lose words.
        return Record(record.project, record.audience, new, session=record.session)
    return record
