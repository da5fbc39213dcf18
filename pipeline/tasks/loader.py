"""The tasks: what each one needs, what it does, and when there is nothing to do.

A failed task would stop all that depends on it, and one bad transcript every other. So actions
record their failures, and the run's last task fails for them.
"""

from collections.abc import Callable, Iterator
from typing import Any

from doit import create_after
from doit.dependency import Dependency
from doit.globals import Globals
from doit.task import Task

from pipeline.ingest.job import Job
from pipeline.scrub import rule_files
from pipeline.tasks.actions import Actions
from pipeline.tasks.state import Configuration, Unless
from pipeline.views.table import Derived
from pipeline.views.vectors import Vectors

Tasks = Iterator[Task]


def after(name: str) -> Callable[[Callable[[Any], Tasks]], Callable[[Any], Tasks]]:
    """Create these tasks only once that one has run, since it finds out which they are."""
    delayed: Callable[[Callable[[Any], Tasks]], Callable[[Any], Tasks]] = create_after(name)
    return delayed


class Loader:
    """The tasks of one job, for `palace-keeper` and for `doit` alike."""

    def __init__(self, job: Job, goal: str, record: Dependency | None = None) -> None:
        """`goal` is the last task to run. `record` is doit's state, unless `doit` has opened it."""
        self.job, self.goal, self._record = job, goal, record
        self.actions = Actions(job)
        # Only `doit` names each task. For others, thousands with nothing to do would cost seconds.
        self._lists_all = record is None

    def task_discover(self) -> Task:
        """Find the hosts' transcripts."""
        return self._task(
            "discover",
            [self.actions.discover],
            uptodate=[Unless("hosts write transcripts at any time")],
        )

    def task_scrub(self) -> Task:
        """Bring what is stored up to changed scrub rules."""
        return self._task(
            "scrub",
            [self.actions.scrub],
            file_dep=rule_files(),
            uptodate=[Unless("the archive has not been through these rules", self._is_scrubbed)],
        )

    @after("discover")
    def task_convert(self) -> Tasks:
        """Read each changed transcript, scrub it in memory and merge it into the archive."""
        actions = self.actions
        if self.job.whole_archive:
            self.record.backend.load_all()
        found = [
            (name, transcript, actions.is_converted(transcript, self._saved(name)))
            for name, transcript in actions.transcripts()
        ]
        actions.read_ahead(
            [t.file for name, t, done in found if not (done or self._saved(name).get("bookmark"))]
        )
        # A transcript is no `file_dep`: its path may hold a secret, and doit would store it.
        subtasks = [
            self._task(
                name,
                [(actions.convert, [transcript, self._saved(name)])],
                task_dep=["scrub"],
                uptodate=[is_converted or Unless("the transcript, or its reader, has changed")],
            )
            for name, transcript, is_converted in found
            if self._lists_all or not is_converted
        ]
        return self._group("convert", subtasks, task_dep=["discover", "scrub"])

    def task_receive(self) -> Task:
        """Take in what other computers left in the mirror, and erase what they erased."""
        return self._task(
            "receive",
            [self.actions.receive],
            task_dep=["convert"],
            uptodate=[not self.actions.mirror_folder or Unless("others write at any time")],
        )

    def task_secrets(self) -> Task:
        """Take the secrets that new chats gave away out of all other chats."""
        reason = "a secret has not been looked for in the whole archive"
        return self._task(
            "secrets",
            [self.actions.spread_secrets],
            task_dep=["receive"],
            uptodate=[Unless(reason, self.actions.are_secrets_spread)],
        )

    @after("secrets")
    def task_derive(self) -> Tasks:
        """Make each changed session's views: its segments, and its rows in the index."""
        actions = self.actions
        configuration = Configuration(actions.configuration())
        subtasks = [
            self._task(
                name,
                [(actions.derive, [key, earlier])],
                file_dep=[file],
                targets=actions.targets(saved),
                uptodate=[configuration, *actions.reasons_to_derive(saved)],
            )
            for name, key, file, stamp in actions.sessions()
            for saved in [self._saved(name)]
            for earlier in [self._derived(name, file, configuration)]
            if self._lists_all or not (earlier and earlier.stamp == stamp and self._has_all(saved))
        ]
        return self._group("derive", subtasks, task_dep=["secrets"], clean=[self.discard_views])

    def task_index(self) -> Task:
        """Finish the keyword index, and purge the views of text that has left the archive."""
        return self._task(
            "index",
            [self.actions.index],
            task_dep=["derive"],
            uptodate=[
                Unless(
                    "the index is behind the archive, or awaits a purge", self.actions.is_indexed
                ),
                Unless("it has not run yet, or was forgotten", lambda: bool(self._saved("index"))),
            ],
            clean=[self.discard_views],
        )

    def task_instructions(self) -> Task:
        """File what the person asked to have remembered, and read changed logs of learnings."""
        return self._task(
            "instructions",
            [self.actions.instructions],
            task_dep=["index"],
            uptodate=[
                Unless(
                    "a learning was dictated, or a log changed", self.actions.are_learnings_filed
                )
            ],
        )

    def task_mirror(self) -> Task:
        """Bring this computer's part of the mirror up to date."""
        return self._task(
            "mirror",
            [self.actions.send],
            task_dep=["instructions"],
            uptodate=[not self.actions.mirror_folder or Unless("its folder may have changed")],
        )

    def task_embed(self) -> Task:
        """Make the vectors of what is new, for search by meaning."""
        return self._task(
            "embed",
            [self.actions.embed],
            task_dep=["instructions"],
            uptodate=[Unless("the vectors are behind the archive", self.actions.is_embedded)],
            clean=[Vectors().discard],
        )

    def task_palace(self) -> Task:
        """Delete the drawers of what was erased or replaced, and see what the palace lacks."""
        return self._task(
            "palace",
            [self.actions.prepare_palace],
            task_dep=["instructions"],
            uptodate=[Unless("the palace is behind the archive", self.actions.is_mined)],
        )

    @after("palace")
    def task_mine(self) -> Tasks:
        """File new and changed segments in MemPalace, the newest first."""
        subtasks = [
            self._task(
                f"mine:{wing}",
                [(self.actions.mine, [wing, waiting])],
                uptodate=[not waiting or Unless("the palace lacks segments of this wing")],
            )
            for wing, waiting in self.actions.wings().items()
        ]
        return self._group("mine", subtasks, task_dep=["palace"])

    def task_sync(self) -> Task:
        """Send shared projects to the team's palace, and fetch what teammates settled."""
        has_team = self.actions.settings.team
        return self._task(
            "sync",
            [self.actions.sync],
            task_dep=["index"],
            uptodate=[not has_team or Unless("only the team's server knows what others did")],
        )

    def task_reseed(self) -> Task:
        """All of it, for every session. See `doit reseed --help`."""
        return self._task("reseed", [], task_dep=self._all_steps)

    def task_capture(self) -> Task:
        """All of it, for the session in a hook's payload. See `doit capture --help`."""
        return self._task("capture", [], task_dep=self._all_steps)

    @property
    def namespace(self) -> dict[str, Any]:
        """The task creators, as doit finds them in a `dodo.py`."""
        return {name: getattr(self, name) for name in dir(self) if name.startswith("task_")}

    @property
    def record(self) -> Dependency:
        return self._record or Globals.dep_manager

    def discard_views(self) -> None:
        """Delete the views, and doit's record of having made them."""
        self.actions.views.discard()
        self.record.backend.remove_subtasks("derive")

    def conclude(self) -> object:
        """The goal's last action. Its result is doit's verdict on the run."""
        return self.actions.conclude(self.goal)

    @property
    def _all_steps(self) -> list[str]:
        return ["mirror", *(["embed", "mine", "sync"] if self.job.mine else [])]

    def _saved(self, name: str) -> dict[str, Any]:
        """What a task's action returned when it last ran."""
        saved: dict[str, Any] = self.record.get_values(name)
        return saved

    def _derived(self, name: str, file: str, configuration: Configuration) -> Derived | None:
        """What this task last made, unless that has to be made anew."""
        saved = self._saved(name)
        if "files" not in saved or self.job.rebuild or not configuration.holds_for(saved):
            return None
        return Derived(self.record.backend.get(name, file), saved["files"])

    def _has_all(self, saved: dict[str, Any]) -> bool:
        """Whether a task's targets exist. A sweep does not look: the miner makes what it lacks."""
        return self.job.background or self.actions.has_targets(saved)

    def _is_scrubbed(self) -> bool:
        return self.actions.is_scrubbed(self._saved("scrub"))

    def _task(self, name: str, actions: list[Any], doc: str | None = None, **rule: Any) -> Task:
        group, is_subtask, _ = name.partition(":")
        if "file_dep" in rule:
            actions = [self.record.checker.look_at, *actions]
        if name == self.goal:
            actions = [*actions, self.conclude]
            if "uptodate" in rule:
                rule["uptodate"].append(Unless("an earlier task has news", self.actions.is_quiet))
        return Task(
            name,
            actions,
            doc=doc or (None if is_subtask else getattr(self, f"task_{name}").__doc__),
            subtask_of=group if is_subtask else None,
            io={"capture": False},
            verbosity=2,
            **rule,
        )

    def _group(self, name: str, subtasks: list[Task], task_dep: list[str], **rule: Any) -> Tasks:
        names = [task.name for task in subtasks]
        yield self._task(name, [], task_dep=task_dep + names, has_subtask=True, **rule)
        yield from subtasks
