"""The tasks, by name. `doit list` shows them, and pipeline/tasks/rules.py defines them."""

import atexit
import os
import re
import sys
from collections.abc import Iterator

from doit import get_initial_workdir

from pipeline import cli
from pipeline.commands import COMMANDS
from pipeline.commands.reports import print_problems
from pipeline.ingest.job import Job
from pipeline.tasks import rules, state
from pipeline.tasks.actions import Actions

# doit's parser takes an option after a path for another path, and drops an argument with "=".
# So `doit COMMAND ...` hands its whole command line to the parser of `palace-keeper COMMAND ...`.
typed = sys.argv[1:]
while typed and re.fullmatch(r"run|-k|--seek-file|-[fd].*|--(file|dir)(=.*)?", typed[0]):
    typed = typed[2 if typed[0] in ("-f", "-d", "--file", "--dir") else 1 :]
if not typed or typed[0] in COMMANDS:
    os.chdir(get_initial_workdir())
    sys.exit(cli.main(typed or ["reseed"]))

actions = Actions(Job())
atexit.register(print_problems, actions.report)
tasks = rules.creators(actions)

task_discover = tasks["task_discover"]
task_scrub = tasks["task_scrub"]
task_convert = tasks["task_convert"]
task_index = tasks["task_index"]
task_instructions = tasks["task_instructions"]
task_mine = tasks["task_mine"]
task_sync = tasks["task_sync"]
task_reseed = tasks["task_reseed"]


def task_commands() -> Iterator[rules.Rule]:
    for name in ("capture", "install-workspace", "uninstall-workspace"):
        yield {"basename": name, "doc": COMMANDS[name], "actions": [(cli.main, [[name]])]}


DOIT_CONFIG = {
    "backend": "sqlite3",
    "dep_file": str(state.file()),
    "check_file_uptodate": "timestamp",
}
