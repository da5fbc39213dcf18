"""Importing a claude-mem database of 100,000 rows."""

import json
from contextlib import closing

from benchmarks.harness import print_table, scratch_home
from benchmarks.history import PROJECTS, Writer
from tests.support.claude_mem import ClaudeMem

SESSIONS, ROWS_EACH = 1000, 100


def main() -> None:
    with scratch_home() as home:
        writer, path = Writer(seed=3), home.folder / "claude-mem.db"
        with closing(ClaudeMem(path)) as database:
            for number in range(SESSIONS):
                session, project = writer.id(), PROJECTS[number % len(PROJECTS)]
                database.session(session, project)
                for row in range(ROWS_EACH):
                    if row % 10 == 0:
                        database.prompt(session, writer.prose(80))
                    else:
                        texts = {"title": writer.prose(40), "narrative": writer.prose(400)}
                        database.observation(session, project, **texts)
        rows = []
        for run in ("first", "again"):
            cost = home.run("palace-keeper", "migrate-claude-mem", path, "--convert-only", "--json")
            filed = sum(count["filed"] for count in json.loads(cost.output)["tables"].values())
            rows.append([run, f"{filed:,}", f"{cost.seconds:.0f} s", f"{cost.megabytes:.0f} MB"])
        size = path.stat().st_size / 1e6
    print_table([f"`migrate-claude-mem`, {size:.0f} MB", "Rows filed", "Time", "Peak memory"], rows)


if __name__ == "__main__":
    main()
