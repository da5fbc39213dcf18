"""What each task needs, what it does, and when there is nothing to do.

Transcripts and archive files change while they are read, and doit would take a `file_dep` for
done as it is after the action. So those are watched by `uptodate`, with a stamp taken before.
"""

from collections.abc import Callable, Iterator
from typing import Any

from doit import create_after

from pipeline.scrub import rule_files
from pipeline.tasks.actions import Actions

Rule = dict[str, Any]
UNCAPTURED = {"io": {"capture": False}, "verbosity": 2}


def creators(actions: Actions) -> dict[str, Callable[[], Any]]:
    def task_discover() -> Rule:
        """Find the hosts' transcripts."""
        return {"actions": [actions.discover], "uptodate": [False], **UNCAPTURED}

    def task_scrub() -> Rule:
        """Bring what is stored up to changed scrub rules."""
        return {
            "file_dep": rule_files(),
            "uptodate": [actions.is_scrubbed],
            "actions": [actions.scrub],
            **UNCAPTURED,
        }

    @create_after(executed="discover")  # type: ignore[untyped-decorator]
    def task_convert() -> Iterator[Rule]:
        """Read each changed transcript, scrub it in memory and merge it into the archive."""
        yield {"name": None, "task_dep": ["discover", "scrub"], "doc": task_convert.__doc__}
        for transcript in actions.transcripts():
            yield {
                "name": transcript.name,
                "task_dep": ["scrub"],
                "uptodate": [(actions.is_converted, [transcript])],
                "actions": [(actions.convert, [transcript])],
                **UNCAPTURED,
            }

    def task_index() -> Rule:
        """Keep the keyword index and the brief's cards in step with the archive."""
        return {
            "task_dep": ["convert"],
            "uptodate": [actions.is_indexed],
            "actions": [actions.index],
            **UNCAPTURED,
        }

    def task_instructions() -> Rule:
        """File what the person asked to have remembered, and read changed logs of learnings."""
        return {
            "task_dep": ["convert"],
            "uptodate": [actions.are_learnings_filed],
            "actions": [actions.instructions],
            **UNCAPTURED,
        }

    def task_mine() -> Rule:
        """File new and changed segments in MemPalace, newest first."""
        return {
            "task_dep": ["convert"],
            "uptodate": [actions.is_mined],
            "actions": [actions.mine],
            **UNCAPTURED,
        }

    def task_sync() -> Rule:
        """Send shared projects to the team's palace, and fetch what teammates settled."""
        return {
            "task_dep": ["index"],
            "uptodate": [not actions.settings.team],  # only the server knows what others did
            "actions": [actions.sync],
            **UNCAPTURED,
        }

    def task_reseed() -> Rule:
        """All of it, for every session. See `doit reseed --help`."""
        last = ["mine", "sync"] if actions.job.mine else []
        return {
            "task_dep": ["discover", "convert", "index", "instructions", *last],
            "actions": None,
        }

    return {name: creator for name, creator in locals().items() if name.startswith("task_")}
