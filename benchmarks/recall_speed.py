"""Indexing, `recall` and `brief` on the 500-session history, beside a bare interpreter.

`mempalace search` is timed beside them on only five sessions, which can only favour it.
"""

from benchmarks.harness import BARE_PYTHON, Home, print_table, scratch_home
from benchmarks.history import PROJECTS, write_history
from benchmarks.searching import embed_at_random

QUERY = "why does the database query retry after a timeout"  # its words are among the commonest
REBUILD = "from pipeline.views.index import Index; Index().discard(); Index().update(None)"


def main() -> None:
    keywords = ("palace-keeper", "recall", "--keywords")
    with scratch_home() as home:
        write_history(home.folder)
        home.run("palace-keeper", "reseed", "--convert-only")
        embed_at_random(home)
        commands = {
            "bare interpreter": BARE_PYTHON,
            "`recall --keywords`": (*keywords, QUERY),
            "`recall --keywords --all-projects`": (*keywords, "--all-projects", QUERY),
            "`brief`": ("palace-keeper", "brief"),
            "`recall`": ("palace-keeper", "recall", QUERY),
            "`mempalace search`": (*_with_small_palace(home), "mempalace", "search", QUERY),
        }
        project = home.folder / "work" / PROJECTS[0]
        seconds = home.medians(*commands.values(), runs=11, cwd=project)
        seconds += home.medians((BARE_PYTHON[0], "-c", REBUILD), runs=3)
    rows = [
        [name, f"{1000 * time:.0f} ms", f"{time / seconds[0]:.1f}"]
        for name, time in zip([*commands, "indexing all sessions"], seconds, strict=True)
    ]
    print_table(["500 sessions", "Time", "Times a bare interpreter"], rows)


def _with_small_palace(home: Home) -> tuple[str, ...]:
    """The start of a command that runs in another home."""
    other = home.folder / "other"
    other.mkdir()
    write_history(other, 5)
    there = ("env", f"HOME={other}", f"PALACE_KEEPER_HOME={other / 'keeper'}")
    home.run(*there, "palace-keeper", "reseed")
    return there


if __name__ == "__main__":
    main()
