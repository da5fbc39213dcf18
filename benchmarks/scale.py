"""Ten times the usual size: 5,000 sessions, and one transcript of 1 GB. Needs 4 GB of disk."""

import json
import os
import statistics
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import datetime, timezone

from benchmarks.harness import Home, print_table, scratch_home
from benchmarks.history import BYTES_PER_EXCHANGE, PROJECTS, Writer, write_history, write_session
from benchmarks.searching import embed_at_random
from tests.support.embedder import serving_embeddings

SIZES = (500, 5000)
PALACE_SIZES = (50, 500)
RESEED = ("palace-keeper", "reseed", "--convert-only")
RECALL = ("palace-keeper", "recall", "retry the queue timeout")


def main() -> None:
    with scratch_home() as small, scratch_home() as large:
        homes = (small, large)
        rows = [_imported(home, sessions) for home, sessions in zip(homes, SIZES, strict=True)]
        os.sync()  # or the disk would still be busy with the transcripts
        for measure in (_idle, _capture, _recall):
            # The two take turns, so that a busy moment hits both alike.
            rounds = [[measure(home, Writer(seed)) for home in homes] for seed in range(10, 19)]
            for row, seconds in zip(rows, zip(*rounds, strict=True), strict=True):
                row.append(f"{statistics.median(seconds):.2f} s")
        searches = _searches_by_meaning(homes)
    header = ["Sessions", "Transcripts", "Import", "Peak memory", "Nothing to do", "One capture"]
    print_table([*header, "`recall --keywords`"], rows)
    print_table(
        ["Sessions", "`recall`", "Peak memory", "`--all-projects`", "Peak memory"], searches
    )
    transcripts = [_transcript(size) for size in (1e8, 1e9)]
    print_table(["One transcript", "Import", "Peak memory"], transcripts)
    print_table(["Sessions in the palace", "A capture that mines"], _with_palace())


def _imported(home: Home, sessions: int) -> list[str]:
    size = sum(path.stat().st_size for path in write_history(home.folder, sessions)) / 1e6
    cost = home.run(*RESEED)
    return [f"{sessions:,}", f"{size:,.0f} MB", f"{cost.seconds:.1f} s", f"{cost.megabytes:.0f} MB"]


def _idle(home: Home, _: Writer) -> float:
    return home.run(*RESEED).seconds


def _recall(home: Home, _: Writer) -> float:
    return home.run(*RECALL, "--keywords", cwd=home.folder / "work" / PROJECTS[0]).seconds


def _searches_by_meaning(homes: Sequence[Home]) -> list[list[str]]:
    rows = [[f"{sessions:,}"] for sessions in SIZES]
    for home in homes:
        embed_at_random(home)
    for command in (RECALL, (*RECALL, "--all-projects")):
        rounds = [
            [h.run(*command, cwd=h.folder / "work" / PROJECTS[0]) for h in homes] for _ in range(9)
        ]
        for row, costs in zip(rows, zip(*rounds, strict=True), strict=True):
            seconds = statistics.median(cost.cpu_seconds for cost in costs)
            row += [f"{seconds:.2f} s", f"{max(cost.megabytes for cost in costs):.0f} MB"]
    return rows


def _capture(home: Home, writer: Writer, *, mine: bool = False) -> float:
    path = write_session(home.folder, writer, PROJECTS[0], datetime.now(timezone.utc), 4)
    payload = json.dumps({"transcript_path": str(path)})
    options = [] if mine else ["--convert-only"]
    return home.run("palace-keeper", "capture", *options, stdin=payload).seconds


def _with_palace() -> list[list[str]]:
    """With cheap vectors, so that what remains is MemPalace's own cost for a palace's size."""
    with ExitStack() as stack:
        variables = stack.enter_context(serving_embeddings()).variables
        homes = [stack.enter_context(scratch_home(**variables)) for _ in PALACE_SIZES]
        for home, sessions in zip(homes, PALACE_SIZES, strict=True):
            write_history(home.folder, sessions)
            home.run("palace-keeper", "reseed")
        rounds = [[_capture(h, Writer(seed), mine=True) for h in homes] for seed in range(10, 15)]
    medians = map(statistics.median, zip(*rounds, strict=True))
    return [[str(n), f"{seconds:.1f} s"] for n, seconds in zip(PALACE_SIZES, medians, strict=True)]


def _transcript(size: float) -> list[str]:
    with scratch_home() as home:
        start, exchanges = datetime(2026, 1, 1, tzinfo=timezone.utc), int(size / BYTES_PER_EXCHANGE)
        path = write_session(home.folder, Writer(seed=4), PROJECTS[0], start, exchanges)
        cost = home.run(*RESEED)
        name = f"{path.stat().st_size / 1e6:,.0f} MB, {exchanges:,} exchanges"
    return [name, f"{cost.seconds:.1f} s", f"{cost.megabytes:.0f} MB"]


if __name__ == "__main__":
    main()
