"""Ten times the usual size: 5,000 sessions, and one transcript of 1 GB. Needs 4 GB of disk."""

import json
import statistics
from datetime import datetime, timezone

from benchmarks.harness import Home, print_table, scratch_home
from benchmarks.history import BYTES_PER_EXCHANGE, PROJECTS, Writer, write_history, write_session


def main() -> None:
    print_table(
        [
            "Sessions",
            "Transcripts",
            "Import",
            "Peak memory",
            "Nothing to do",
            "One capture",
            "`recall --keywords`",
        ],
        [_history(sessions) for sessions in (500, 5000)],
    )
    print_table(
        ["One transcript", "Import", "Peak memory"], [_transcript(size) for size in (1e8, 1e9)]
    )


def _history(sessions: int) -> list[str]:
    with scratch_home() as home:
        size = sum(path.stat().st_size for path in write_history(home.folder, sessions))
        reseed = ("palace-keeper", "reseed", "--convert-only")
        imported = home.run(*reseed)
        recall = ("palace-keeper", "recall", "retry the queue timeout", "--keywords")
        idle, recalled = home.medians(
            reseed, recall, runs=5, cwd=home.folder / "work" / PROJECTS[0]
        )
        captured = statistics.median(_capture(home, Writer(seed)) for seed in range(10, 17))
    return [
        f"{sessions:,}",
        f"{size / 1e6:,.0f} MB",
        f"{imported.seconds:.1f} s",
        f"{imported.megabytes:.0f} MB",
        *(f"{seconds:.2f} s" for seconds in (idle, captured, recalled)),
    ]


def _capture(home: Home, writer: Writer) -> float:
    path = write_session(home.folder, writer, PROJECTS[0], datetime.now(timezone.utc), 4)
    payload = json.dumps({"transcript_path": str(path)})
    return home.run("palace-keeper", "capture", "--convert-only", stdin=payload).seconds


def _transcript(size: float) -> list[str]:
    with scratch_home() as home:
        start, exchanges = datetime(2026, 1, 1, tzinfo=timezone.utc), int(size / BYTES_PER_EXCHANGE)
        path = write_session(home.folder, Writer(seed=4), PROJECTS[0], start, exchanges)
        cost = home.run("palace-keeper", "reseed", "--convert-only")
        name = f"{path.stat().st_size / 1e6:,.0f} MB, {exchanges:,} exchanges"
    return [name, f"{cost.seconds:.1f} s", f"{cost.megabytes:.0f} MB"]


if __name__ == "__main__":
    main()
