"""What activity costs, and how often `why` leads from a commit to its session, on real histories.

A commit is each hash that a transcript announces as git does, found in its raw text. It belongs to
the transcripts that did so first. The samples come without repositories, so a rebase is simulated:
each commit is made again with its subject and time, under another hash and with an unrelated file.

Costs are beside an import whose readers know no shell, or with `--before` beside another release.
Needs `TEST_DATA`, with `samples/projects/NAME.tar.xz`.
"""

import json
import os
import re
import shutil
import statistics
import sys
import tarfile
from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.harness import Home, print_table, scratch_home
from pipeline.archive import store
from pipeline.base import times
from pipeline.memory import Memory
from pipeline.search.why import Why

HISTORIES = {"cli": "tuned on", "cc-backend": "tuned on", "oh-my-posh": "", "agentv": ""}
RUNS = 5
# `activity: false` alone would still read every command's output.
WITHOUT_ACTIVITY = """
import os, re, sys
from pipeline import cli
from pipeline.hosts.claude_code import skimming
from pipeline.hosts.reading import tools
os.environ["PALACE_KEEPER_ACTIVITY"] = "0"
tools.is_shell = lambda tool: False
skimming._KIND = re.compile(skimming._KIND.pattern.replace(b"Read|", b"Read|Bash|"))
sys.exit(cli.main())
"""

_ANNOUNCED = re.compile(
    r"\[[\w/.+-]+(?: HEAD| \(root-commit\))? ([0-9a-f]{7,12})\] (.*?)\\+[rn] \d"
)


class Announced(NamedTuple):
    time: str
    subject: str
    sessions: set[str]  # a fork has a copy


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--before", metavar="PROGRAM", help="a palace-keeper without activity")
    parser.add_argument("--runs", type=int, default=RUNS, help="of each import")
    options = parser.parse_args()
    rows = []
    for name, remark in HISTORIES.items():
        with (
            scratch_home() as home,
            patch.dict(os.environ, home.environment | _shared(), clear=True),
        ):
            transcripts = _unpacked(name, home)
            size, seconds = _costs(home, transcripts, options.before, options.runs)
            commits = _announced(transcripts.iterdir())
            rebased = _rebased(home, commits)
            hashes = [commit.ljust(40, "0") for commit in commits]
            found = (
                _found("", hashes, commits),
                _found(str(home.folder / "git"), rebased, commits),
            )
            label = f"{name} ({remark})" if remark else name
            rows.append([label, len(commits), *found, f"{size:+.0%}", f"{seconds:+.0%}"])
    print_table(
        ["History", "Commits", "First, by hash", "After a rebase", "Archive", "Import"], rows
    )


def _shared() -> dict[str, str]:
    return {"TEST_DATA": os.environ["TEST_DATA"]}


def _unpacked(name: str, home: Home) -> Path:
    (folder := home.folder / "transcripts").mkdir()
    with tarfile.open(
        Path(os.environ["TEST_DATA"], "samples", "projects", f"{name}.tar.xz")
    ) as tar:
        for member in (member for member in tar if member.name.endswith(".jsonl")):
            (folder / Path(member.name).name).write_bytes(tar.extractfile(member).read())
    return folder


def _costs(home: Home, transcripts: Path, before: str | None, runs: int) -> tuple[float, float]:
    """The growth of the archive, and of an import's CPU time. The last import has activity."""

    def imported(*program: str) -> tuple[int, float]:
        shutil.rmtree(home.data, ignore_errors=True)
        cost = home.run(*program, "reseed", "--convert-only", transcripts)
        files = (home.data / "archive" / "sessions").rglob("*.json")
        return sum(file.stat().st_size for file in files), cost.cpu_seconds

    without = [before] if before else [sys.executable, "-c", WITHOUT_ACTIVITY]
    pairs = [(imported(*without), imported("palace-keeper")) for _ in range(runs)]
    size, seconds = (statistics.median(new[n] / old[n] - 1 for old, new in pairs) for n in (0, 1))
    return size, seconds


def _announced(transcripts: Iterable[Path]) -> dict[str, Announced]:
    commits: dict[str, Announced] = {}
    for path in sorted(transcripts):
        for line in path.read_text("utf-8").split("\n"):
            for commit, escaped in _ANNOUNCED.findall(line):
                time = times.normalise(json.loads(line).get("timestamp")) or "later"
                if commit not in commits or time < commits[commit].time:
                    commits[commit] = Announced(time, json.loads(f'"{escaped}"'), set())
                if time == commits[commit].time:
                    commits[commit].sessions.add(path.stem)
    return commits


def _rebased(home: Home, commits: dict[str, Announced]) -> list[str]:
    """Their hashes in a new repository."""
    script = ""
    for number, (time, subject, _) in enumerate(commits.values()):
        script += (
            f"commit refs/heads/main\ncommitter test <> {times.parse(time).timestamp():.0f} +0000\n"
            f"data <<END\n{subject}\nEND\nM 644 inline {number}\ndata 0\n\n"
        )
    home.run("git", "init", "--quiet", "git")
    home.run("git", "-C", "git", "fast-import", "--quiet", stdin=script)
    return home.run("git", "-C", "git", "rev-list", "--reverse", "main").output.split()


def _found(root: str, targets: Sequence[str], commits: dict[str, Announced]) -> str:
    why = Why(root, {each.project for each in store.sessions()}, Memory(None, "person").sessions)
    firsts = (why.trace(target, root).reasons[:1] for target in targets)
    right = sum(
        bool(first) and first[0].id in commit.sessions
        for first, commit in zip(firsts, commits.values(), strict=True)
    )
    return f"{right} ({right / len(commits):.0%})"


if __name__ == "__main__":
    main()
