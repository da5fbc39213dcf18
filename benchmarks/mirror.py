"""What a mirror adds to a reseed with nothing new, at 5,000 sessions, and what one reply writes."""

import shutil
import statistics
from datetime import datetime, timezone
from pathlib import Path

from benchmarks.harness import Home, print_table, scratch_home
from benchmarks.history import PROJECTS, Writer, write_history, write_session

SESSIONS = 5000
SIZE = 2000  # bytes of tool output in an exchange, which no run with nothing new reads
RESEED = ("palace-keeper", "reseed", "--convert-only")
MIRROR = ("palace-keeper", "mirror")


def main() -> None:
    with scratch_home() as laptop, scratch_home() as new:
        folder = laptop.folder / "mirror"
        write_history(laptop.folder, SESSIONS, size=SIZE)
        steps = {
            "The import, for comparison": laptop.run(*RESEED),
            "The first `mirror`": laptop.run(*MIRROR, folder),
            "Restoring on a new computer": new.run(*MIRROR, folder),
        }
        print_table(["Step", "CPU"], [[k, f"{v.cpu_seconds:.1f} s"] for k, v in steps.items()])
        rows = [["That sent them", *_idle(laptop)], ["That received them", *_idle(new)]]
        print_table(["Nothing new, on the computer", "Without", "With", "Ratio"], rows)
        print_table(["One reply writes", "Bytes"], _one_reply(laptop, new, folder))


def _idle(home: Home) -> list[str]:
    """CPU seconds. The two take turns, so that a busy moment hits both alike."""
    page = home.data / "archive/ledger/mirror.json"
    aside, rounds = home.folder / "aside.json", []
    for _ in range(5):
        with_mirror = home.run(*RESEED).cpu_seconds
        shutil.move(page, aside)
        rounds.append((home.run(*RESEED).cpu_seconds, with_mirror))
        shutil.move(aside, page)
    without, with_mirror = map(statistics.median, zip(*rounds, strict=True))
    return [f"{without:.2f} s", f"{with_mirror:.2f} s", f"{with_mirror / without:.2f}"]


def _one_reply(laptop: Home, other: Home, folder: Path) -> list[list[object]]:
    start = datetime.now(timezone.utc)
    for exchanges in (4, 5):  # the same seed gives the same chat, which has gone on
        before = {path: path.stat().st_mtime_ns for path in folder.rglob("*.json")}
        write_session(laptop.folder, Writer(7, SIZE), PROJECTS[0], start, exchanges)
        laptop.run(*RESEED)
        other.run(*RESEED)
    written = (p for p in folder.rglob("*.json") if before.get(p) != p.stat().st_mtime_ns)
    return [[path.name, path.stat().st_size] for path in sorted(written)]


if __name__ == "__main__":
    main()
