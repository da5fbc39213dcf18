"""The cost of `reseed --convert-only`, and of a reseed with nothing to do."""

import shutil
import statistics
import sys

from benchmarks.harness import print_table, scratch_home
from benchmarks.history import write_history
from tests.support.embedder import serving_embeddings

PARSE_EVERY_LINE = """
import json, pathlib
for path in pathlib.Path(".claude").rglob("*.jsonl"):
    with path.open("rb") as lines:
        for line in lines:
            json.loads(line)
"""


def main() -> None:
    with serving_embeddings() as embedder, scratch_home(**embedder.variables) as home:
        size = sum(path.stat().st_size for path in write_history(home.folder)) / 1e6
        parses, imports = [], []
        for _ in range(5):
            shutil.rmtree(home.data, ignore_errors=True)
            parses.append(home.run(sys.executable, "-c", PARSE_EVERY_LINE))
            imports.append(home.run("palace-keeper", "reseed", "--convert-only"))
        parse, convert = (statistics.median(c.seconds for c in each) for each in (parses, imports))
        memory = max(cost.megabytes for cost in imports)
        mining = [] if "--quick" not in sys.argv else ["--convert-only"]
        home.run("palace-keeper", "reseed", *mining)
        (home.folder / "dodo.py").write_text("")
        empty, idle = home.medians(["doit"], ["palace-keeper", "reseed", *mining])
    print_table(
        [f"500 sessions, {size:.0f} MB", "Time", "Beside", "Ratio"],
        [
            [
                f"`reseed --convert-only` (peak {memory:.0f} MB)",
                f"{convert:.2f} s",
                f"`json.loads` of every line, {parse:.2f} s",
                f"{convert / parse:.1f}",
            ],
            [
                "`reseed`, nothing to do",
                f"{idle:.2f} s",
                f"an empty doit, {empty:.2f} s",
                f"{idle / empty:.1f}",
            ],
        ],
    )


if __name__ == "__main__":
    main()
