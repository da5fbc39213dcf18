"""Each hook as a whole process, and what one reply costs until it can be recalled."""

import json
import statistics
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from pathlib import Path
from unittest import mock

from benchmarks.harness import BARE_PYTHON, Cost, Home, median, print_table, scratch_home
from benchmarks.history import (
    BYTES_PER_EXCHANGE,
    PROJECTS,
    Writer,
    add_reply,
    write_history,
    write_session,
)
from pipeline.base.locks import lock
from pipeline.hook import queue
from pipeline.hook.queue import Lane

RUNS = 41
REPLIES = 7
LIMITS = {"SessionStart": 3, "UserPromptSubmit": 7, "Stop": 2.5, "SessionEnd": 4}
THEIR_HOOK = ("mempalace", "hook", "run", "--hook", "stop", "--harness", "claude-code")


def main() -> None:
    with scratch_home(PALACE_KEEPER_PROMPT_RECALL="1") as home:
        write_history(home.folder)
        writer, now = Writer(2), datetime.now(timezone.utc)
        small = write_session(home.folder, writer, PROJECTS[0], now, 4)
        home.run("palace-keeper", "reseed", "--convert-only")
        with mock.patch.dict("os.environ", PALACE_KEEPER_HOME=str(home.data)), taken("miner"):
            print_table(("One reply", "Median"), list(one_reply(home, small)))
            huge = write_session(
                home.folder, writer, PROJECTS[0], now, 2 * 10**8 // BYTES_PER_EXCHANGE
            )
            header = ("Whole process", "ms", "× bare Python", "CPU, × bare Python", "Limit")
            print_table(header, list(hooks(home, small, huge)))


def hooks(home: Home, small: Path, huge: Path) -> Iterator[tuple[str, ...]]:
    """Every call is a new session's, so each is briefed, and each starts a worker."""
    costs: dict[str, list[Cost]] = {}
    prompts = Writer(1)  # the history's own words
    size = f"{huge.stat().st_size / 1e6:.0f} MB transcript"
    for _ in range(RUNS):
        costs.setdefault("python -c pass", []).append(home.run(*BARE_PYTHON))
        for event in LIMITS:
            prompt = prompts.prose(80)
            for label, transcript in ((event, small), (f"{event}, {size}", huge)):
                text = payload(home, event, transcript, prompt=prompt)
                costs.setdefault(label, []).append(hook(home, event, text))
                dismiss_worker()
        theirs = home.run(*THEIR_HOOK, stdin=payload(home, "Stop", small))
        costs.setdefault("MemPalace's own Stop hook, saving nothing", []).append(theirs)
        composing = hook(
            home, "SessionStart", payload(home, "SessionStart", small, source="compact")
        )
        costs.setdefault("SessionStart, composing the brief itself", []).append(composing)
        dismiss_worker()
    assert all("additionalContext" in cost.output for cost in costs["SessionStart"])
    bare = median(costs["python -c pass"])
    for label, each in costs.items():
        cost = median(each)
        ratios = (cost.seconds / bare.seconds, cost.cpu_seconds / bare.cpu_seconds)
        limit = str(4 if "composing" in label else LIMITS.get(label.partition(",")[0], ""))
        yield label, f"{cost.seconds * 1000:.0f}", *(f"{ratio:.1f}" for ratio in ratios), limit


def one_reply(home: Home, transcript: Path) -> Iterator[tuple[str, str]]:
    delays, costs = [], []
    for _ in range(REPLIES):
        word, start = add_reply(transcript), time.perf_counter()
        hook(home, "Stop", payload(home, "Stop", transcript))
        search = ("palace-keeper", "recall", word, "--keywords", "--all-projects", "--json")
        while word not in home.run(*search).output:
            assert time.perf_counter() - start < 60, "the reply was never indexed"
            time.sleep(0.05)
        delays.append(time.perf_counter() - start)
        with taken("capture"):  # so that this worker is our child, and can be measured
            add_reply(transcript)
            hook(home, "Stop", payload(home, "Stop", transcript))
        costs.append(home.run(sys.executable, "-m", "pipeline.capture", "capture"))
    yield "From Stop until `recall` finds it (aim: 2 s)", f"{statistics.median(delays):.2f} s"
    yield "The worker's CPU time", f"{median(costs).cpu_seconds:.2f} s"
    yield "The worker's peak memory", f"{median(costs).megabytes:.0f} MB"
    yield "The worker's life", f"{median(costs).seconds:.1f} s"


def payload(home: Home, event: str, transcript: Path, **fields: str) -> str:
    folder = home.folder / "work" / PROJECTS[0]
    place = {"transcript_path": str(transcript), "cwd": str(folder)}
    return json.dumps({"session_id": str(uuid.uuid4()), "hook_event_name": event} | place | fields)


def hook(home: Home, event: str, text: str) -> Cost:
    return home.run("palace-keeper", "hook", event, stdin=text)


def dismiss_worker() -> None:
    """Take its work away and wait for it, so that it competes with no later measurement."""
    for note in queue.waiting("capture"):
        note.unlink(missing_ok=True)
    with taken("capture"):
        time.sleep(0.05)


@contextmanager
def taken(lane: Lane) -> Iterator[None]:
    with lock(queue.lane_lock(lane), wait=300):
        yield


if __name__ == "__main__":
    main()
