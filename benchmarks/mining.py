"""Mining with the real model, beside a default `mempalace mine` of the same text."""

import json
import re
from datetime import datetime, timedelta, timezone

from benchmarks.harness import print_table, scratch_home
from benchmarks.history import Writer, write_session

SESSIONS = 50


def main() -> None:
    with scratch_home() as home:
        writer, start = Writer(seed=2), datetime(2026, 3, 1, tzinfo=timezone.utc)
        for number in range(SESSIONS):
            exchanges = max(1, min(round(writer.random.lognormvariate(1.45, 1.05)), 42))
            write_session(home.folder, writer, "shop", start + timedelta(days=number), exchanges)
        home.run("palace-keeper", "reseed", "--convert-only")
        texts = home.folder / "texts"
        texts.mkdir()
        for session in json.loads(home.run("palace-keeper", "sessions", "--json").output):
            text = home.run("palace-keeper", "show", session["id"]).output
            (texts / f"{session['id']}.txt").write_text(text, encoding="utf-8")
        ours = home.run("palace-keeper", "reseed")
        mine = ("mine", texts, "--mode", "convos", "--wing", "shop")
        theirs = home.run("mempalace", "--palace", home.folder / "other-palace", *mine)
        drawers = re.findall(r"Drawers filed: (\d+)", theirs.output)[0]
    print_table(
        [f"{SESSIONS} sessions, {drawers} drawers", "Time", "Peak memory", "Speed"],
        [
            [
                name,
                f"{cost.seconds:.0f} s",
                f"{cost.megabytes:.0f} MB",
                f"{theirs.seconds / cost.seconds:.2f}",
            ]
            for name, cost in (("`mempalace mine`", theirs), ("`palace-keeper reseed`", ours))
        ],
    )


if __name__ == "__main__":
    main()
