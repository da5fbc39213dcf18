"""The background worker's CPU time: for one reply in a long session, and for an idle sweep."""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path

from benchmarks.harness import Cost, Home, median, print_table, programs, scratch_home
from benchmarks.history import (
    BYTES_PER_EXCHANGE,
    PROJECTS,
    TALKATIVE,
    Writer,
    add_reply,
    write_session,
)

RUNS = 5
LENGTHS = (4, 3000)  # exchanges
HISTORIES = (
    ("1% dialogue", BYTES_PER_EXCHANGE, True),
    ("5% dialogue", TALKATIVE, True),
    ("5% dialogue, few secrets", TALKATIVE, False),
)
SESSIONS = 5000 if "--quick" in sys.argv else 20_000
START = datetime(2026, 1, 1, tzinfo=timezone.utc)
SWEEP = """
from pipeline.capture import saving
from pipeline.hook.queue import Note
assert saving.sweep([Note(cwd=folder) for folder in {folders}]).unchanged == {sessions}
"""


def main() -> None:
    rows = []
    for name, size, has_secrets in HISTORIES:
        writer = Writer(3, size)
        if not has_secrets:  # else the scrubber takes words from one exchange in fifteen
            writer.words[writer.words.index("password")] = "passage"
        with scratch_home() as home:
            rows += [[name, *row] for row in _replies(home, writer)]
    print_table(["One reply", "Program", "4 exchanges", "3,000 exchanges", "Ratio"], rows)
    with scratch_home() as home:
        print_table([f"{SESSIONS:,} sessions", "Sweep", "`reseed`"], list(_sweeps(home)))


def _replies(home: Home, writer: Writer) -> Iterator[list[str]]:
    paths = [write_session(home.folder, writer, PROJECTS[0], START, n) for n in LENGTHS]
    for label, program, own in _imported(home):
        rounds = [[_capture(own, program, path) for path in paths] for _ in range(RUNS)]
        short, long = (median(costs).cpu_seconds for costs in zip(*rounds, strict=True))
        yield [label, f"{short:.2f} s", f"{long:.2f} s", f"{long / short:.1f}"]


def _capture(home: Home, program: str, transcript: Path) -> Cost:
    add_reply(transcript)
    payload = json.dumps({"transcript_path": str(transcript)})
    return home.run(program, "capture", "--convert-only", stdin=payload)


def _sweeps(home: Home) -> Iterator[list[str]]:
    writer = Writer(5, size=2000)
    for number in range(SESSIONS):
        write_session(home.folder, writer, PROJECTS[number % len(PROJECTS)], START, 1)
    folders = [str(home.folder / "work" / project) for project in PROJECTS]
    code = SWEEP.format(folders=folders, sessions=SESSIONS)
    imported = list(_imported(home))
    for label, program, own in imported:
        commands = (
            [Path(program).with_name("python"), "-c", code],
            [program, "reseed", "--convert-only"],
        )
        costs = (median([own.run(*command) for _ in range(RUNS)]) for command in commands)
        yield [label, *(f"{cost.cpu_seconds:.1f} s" for cost in costs)]


def _imported(home: Home) -> Iterator[tuple[str, str, Home]]:
    """Each program, with a data folder of its own."""
    for label, program in programs().items():
        variables = home.environment | {"PALACE_KEEPER_HOME": str(home.folder / label)}
        own = replace(home, environment=variables)
        own.run(program, "reseed", "--convert-only")
        yield label, program, own


if __name__ == "__main__":
    main()
