"""The cost of `reseed --convert-only`, and of a reseed with nothing to do.

With `TEST_DATA`, it also imports published sessions.
"""

import os
import shutil
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Cost, Home, median, print_table, programs, scratch_home
from benchmarks.history import BYTES_PER_EXCHANGE, TALKATIVE, write_history
from tests.support.embedder import serving_embeddings

RUNS = 3
PARSE_EVERY_LINE = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    with path.open("rb") as lines:
        for line in lines:
            try:
                json.loads(line)
            except ValueError:
                pass
"""


def main() -> None:
    rows: list[list[str]] = []
    for name, size in (("1% dialogue", BYTES_PER_EXCHANGE), ("5% dialogue", TALKATIVE)):
        with scratch_home() as home:
            write_history(home.folder, size=size)
            rows += _imports(home, name, home.folder / ".claude")
    if shared := os.environ.get("TEST_DATA"):
        with scratch_home() as home:
            for path in Path(shared, "samples", "projects").glob("*.tar.xz"):
                with tarfile.open(path) as archive:
                    archive.extractall(home.folder / "samples", filter="data")
            rows += _imports(home, "Published sessions", home.folder / "samples")
    header = ["History", "Program", "Time", "× `json.loads`", "CPU, × `json.loads`", "Peak memory"]
    print_table(header, rows)
    print_table(["500 sessions", "Time", "× an empty doit"], [_idle()])


def _imports(home: Home, name: str, source: Path) -> Iterator[list[str]]:
    parses: list[Cost] = []
    imports: dict[str, list[Cost]] = {label: [] for label in programs()}
    for _ in range(RUNS):
        parses.append(home.run(sys.executable, "-c", PARSE_EVERY_LINE, source))
        for label, program in programs().items():
            shutil.rmtree(home.data, ignore_errors=True)
            imports[label].append(home.run(program, "reseed", "--convert-only", source))
    size, parse = sum(path.stat().st_size for path in source.rglob("*.jsonl")), median(parses)
    for label, costs in imports.items():
        cost = median(costs)
        ratios = (cost.seconds / parse.seconds, cost.cpu_seconds / parse.cpu_seconds)
        figures = (f"{cost.seconds:.1f} s", *(f"{ratio:.1f}" for ratio in ratios))
        yield [f"{name}, {size / 1e6:.0f} MB", label, *figures, f"{cost.megabytes:.0f} MB"]


def _idle() -> list[str]:
    with serving_embeddings() as embedder, scratch_home(**embedder.variables) as home:
        write_history(home.folder)
        reseed = ["palace-keeper", "reseed", *(["--convert-only"] if "--quick" in sys.argv else [])]
        home.run(*reseed)
        (home.folder / "dodo.py").write_text("")
        empty, idle = home.medians(["doit"], reseed)
    return ["`reseed`, nothing to do", f"{idle:.2f} s", f"{idle / empty:.1f}"]


if __name__ == "__main__":
    main()
