"""The loader as `doit` uses it: with a job from doit's command line, and each command as a task.

doit's parser takes an option after a path for another path, and drops an argument with "=". So what
follows a command's name is parsed here, once, as `palace-keeper` parses it. No loader plugin does
this, since doit would not find one when it is started from another folder with `--file`.
"""

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from typing import Any

from doit import get_initial_workdir
from doit.cmd_base import DodoTaskLoader
from doit.cmd_run import Run as DoitRun
from doit.doit_cmd import DoitMain
from doit.exceptions import TaskFailed
from doit.task import Task

from pipeline.base import terminal
from pipeline.base.errors import UserError
from pipeline.commands import COMMANDS, running
from pipeline.commands.parser import parse
from pipeline.commands.reports import Run, print_problems
from pipeline.ingest.job import Job, Report
from pipeline.settings import layers
from pipeline.tasks import state
from pipeline.tasks.loader import Loader, Tasks
from pipeline.tasks.reporter import Reporter

STEPS = (
    "discover",
    "convert",
    "receive",
    "secrets",
    "derive",
    "index",
    "instructions",
    "mirror",
    "embed",
    "palace",
    "mine",
    "sync",
)
SHOWN_AS_TASKS = ("reseed", "capture", "install-workspace", "uninstall-workspace")


class DoitLoader(Loader):
    def __init__(self, words: list[str]) -> None:
        """`words` are what follows doit's own options: a command with its arguments, or tasks."""
        self.command = words[0] if words and words[0] in COMMANDS else ""
        self.options = parse(words) if self.command else None
        self.planned = self._plan()
        goal = self.command or max(words, key=_place_among_steps, default="")
        super().__init__(self.planned.job or Job(), goal)

    @property
    def config(self) -> dict[str, Any]:
        """doit's settings. A run that needs none of our tasks, as a dry one, stores nothing."""
        is_recorded = self.planned.job is not None
        lines = sys.stderr if getattr(self.options, "json", False) else sys.stdout
        is_shown = self.command in ("", *SHOWN_AS_TASKS)
        return {
            "default_tasks": ["reseed"],
            "backend": "palace-keeper" if is_recorded else "sqlite3",
            "dep_file": str(state.file()) if is_recorded else ":memory:",
            "check_file_uptodate": state.StampChecker,
            "reporter": DoitReporter(self.actions, lines if is_shown else None),
        }

    def task_commands(self) -> Tasks:
        """Those of `palace-keeper`. One that only answers is a task only when it is asked for."""
        for name in dict.fromkeys((*SHOWN_AS_TASKS, self.command)):
            if name and not hasattr(Loader, f"task_{name}"):
                yield self._task(name, [])

    def conclude(self) -> object:
        if self.planned.job:
            super().conclude()
        status = running.exit_status_of(lambda: self.planned.finish(self.actions.report))
        if self.planned.job:
            layers.keep_for_later()
        if status > 1:
            sys.exit(status)
        return TaskFailed("See the messages above.", report=False) if status else None

    def _plan(self) -> Run:
        if not (options := self.options):
            return Run(Job(), _print_problems)
        plan: Callable[[Namespace], Run] | None = options.plan
        return plan(options) if plan else Run(None, lambda _: running.run(options))

    def _task(self, name: str, actions: list[Any], doc: str | None = None, **rule: Any) -> Task:
        if name == self.command and not self.planned.job:
            actions, rule = [], {}
        task = super()._task(name, actions, COMMANDS.get(name), **rule)
        if name == self.command:
            task.init_options = _taking_all(task)
        return task


class DoitReporter(Reporter):
    def complete_run(self) -> None:
        """doit calls this on its way out, and would then print a traceback."""
        super().complete_run()
        if isinstance(error := sys.exc_info()[1], Exception | KeyboardInterrupt):
            sys.exit(running.explain(error))


def loader_for(arguments: list[str]) -> DoitLoader:
    """The loader for this command line of doit's."""
    terminal.use_utf8()
    os.chdir(get_initial_workdir())  # a path that was typed is relative to that
    try:
        return DoitLoader(_tasks_to_run(arguments))
    except Exception as error:
        sys.exit(running.explain(error))


def _tasks_to_run(arguments: list[str]) -> list[str]:
    """Nothing, if doit is to do something other than `run`."""
    parser = DoitRun(task_loader=DodoTaskLoader(), config={}).cmdparser
    others = {command.get_name() for command in DoitMain.DOIT_CMDS} - {"run"}
    options, words = parser.parse(arguments)
    if words[:1] == ["run"]:
        options, words = parser.parse(words[1:])
    elif others.intersection(words[:1]):
        return []
    if options["num_process"]:
        raise UserError("The tasks share one report, so they run in one process. Leave out -n.")
    return words or ["reseed"]


def _place_among_steps(name: str) -> int:
    step = name.partition(":")[0]
    return STEPS.index(step) if step in STEPS else -1


def _taking_all(task: Task) -> Callable[..., list[str]]:
    """In place of a task's parser of options: its arguments are parsed, so it leaves none."""
    task.init_options()
    return lambda arguments=None: []


def _print_problems(report: Report) -> int:
    print_problems(report)
    return int(report.has_failed)
