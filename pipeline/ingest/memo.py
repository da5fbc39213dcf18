"""What doit remembers of a transcript's conversion, and whether that still holds."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from pipeline.archive import store
from pipeline.base.files import short_name
from pipeline.ingest.convert import Converted
from pipeline.ingest.job import Job
from pipeline.model.project import UNASSIGNED
from pipeline.privacy import exclusions


class Memo(NamedTuple):
    """It has checksums for projects that were passed over: we keep nothing of those."""

    version: str  # of the transcript and of what read it
    sessions: dict[str, str]  # key -> the archive file's stamp
    is_unassigned: bool
    elsewhere: list[str]  # of the ids of projects that the job was not about
    excluded: list[str]  # of the excluded folders
    withheld: int  # exchanges that wait for `reseed --reread`
    originals: list[str]  # keys of the sessions that it has copies from, and that we lack
    bookmark: Sequence[Any] | None

    @classmethod
    def saved_as(cls, values: dict[str, Any]) -> "Memo | None":
        try:
            return cls(**values)
        except TypeError:  # none was saved, or by another version
            return None

    @classmethod
    def of(cls, version: str, converted: Sequence[Converted]) -> "Memo":
        return cls(
            version,
            store.stamps(each.key for each in converted if each.outcome != "excluded"),
            any(each.project == UNASSIGNED for each in converted),
            _checksums(each.project for each in converted if each.outcome == "elsewhere"),
            _checksums(
                place for each in converted for place in (each.place, *each.entered) if place
            ),
            sum(each.withheld for each in converted),
            [key for each in converted for key in each.originals if not store.stamps([key])],
            next((each.bookmark for each in converted), None),
        )


class Circumstances:
    """All but a transcript's own change that can call for reading it again."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.wanted = None if job.projects is None else set(_checksums(job.projects))

    def are_as_in(self, memo: Memo) -> bool:
        if self.job.rebuild or self.job.reread or not self._are_as_stamped(memo.sessions):
            return False  # an archive file that is gone or damaged is made again
        if memo.originals and store.stamps(memo.originals):
            return False  # the copies can go now
        if memo.is_unassigned and self.job.folder:
            return False  # a hook now says where the chat ran
        if memo.elsewhere and (self.wanted is None or self.wanted.intersection(memo.elsewhere)):
            return False
        return not memo.excluded or self._still_excluded.issuperset(memo.excluded)

    def _are_as_stamped(self, sessions: dict[str, str]) -> bool:
        archived = self.all_stamps if self.job.whole_archive else store.stamps(sessions)
        return sessions.items() <= archived.items()

    @cached_property
    def all_stamps(self) -> dict[str, str]:
        """Those of the archive, before any transcript was converted."""
        return store.stamps()

    @cached_property
    def _still_excluded(self) -> set[str]:
        return set(_checksums(exclusions.excluded_places()))


def _checksums(names: Iterable[str]) -> list[str]:
    return sorted({short_name(name.encode(errors="replace")) for name in names})
