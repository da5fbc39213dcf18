"""Beside deja-vu, the closest peer, on the 500-session history. `DEJA_VU` names its program."""

import json
import os
import statistics
import uuid

from benchmarks.harness import Home, print_table, scratch_home
from benchmarks.history import PROJECTS, write_history
from pipeline.hook.answering import PROBE

QUERY = "retry queue timeout"


def main() -> None:
    if not (peer := os.environ.get("DEJA_VU")):
        print("Skipped: DEJA_VU does not name deja-vu's program.\n")
        return
    with scratch_home() as home:
        write_history(home.folder)
        project = home.folder / "work" / PROJECTS[0]
        ours, theirs = (
            home.run("palace-keeper", "reseed", "--convert-only"),
            home.run(peer, "index"),
        )
        recall = ("palace-keeper", "recall", QUERY, "--keywords", "--all-projects")
        searches = home.medians(recall, (peer, QUERY), cwd=project)
        home.environment[PROBE] = "1"  # so that it starts no miner
        hooks = (("palace-keeper", "hook", "SessionStart"), (peer, "hook-context"))
        starts = [statistics.median(_start(home, hook) for _ in range(11)) for hook in hooks]
    print_table(
        ["500 sessions", "palace-keeper", "deja-vu"],
        [
            ["Import", *(f"{cost.seconds:.1f} s" for cost in (ours, theirs))],
            ["Its peak memory", *(f"{cost.megabytes:.0f} MB" for cost in (ours, theirs))],
            ["Keyword search, all projects", *(f"{each * 1000:.0f} ms" for each in searches)],
            ["Start hook, with no brief prepared", *(f"{each * 1000:.0f} ms" for each in starts)],
        ],
    )


def _start(home: Home, command: tuple[str, ...]) -> float:
    project = home.folder / "work" / PROJECTS[0]
    payload = {"hook_event_name": "SessionStart", "source": "startup", "cwd": str(project)}
    payload["session_id"] = str(uuid.uuid4())
    return home.run(*command, stdin=json.dumps(payload), cwd=project).seconds


if __name__ == "__main__":
    main()
