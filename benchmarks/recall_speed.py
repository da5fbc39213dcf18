"""Indexing, `recall` and `brief` on the 500-session history, beside a bare interpreter.

`--palace` also mines the history, with cheap vectors, to time `mempalace search` beside them. That
spares MemPalace the loading of its model, so the comparison flatters it.
"""

from argparse import ArgumentParser

from benchmarks.harness import BARE_PYTHON, print_table, scratch_home
from benchmarks.history import PROJECTS, write_history
from tests.support.embedder import serving_embeddings

QUERY = "why does the database query retry after a timeout"  # its words are among the commonest
REBUILD = "from pipeline.recall import index; index.discard(); index.update()"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--palace", action="store_true", help="compare with `mempalace search`")
    with_palace = parser.parse_args().palace
    keywords = ("palace-keeper", "recall", "--keywords")
    commands = {
        "bare interpreter": BARE_PYTHON,
        "`recall --keywords`": (*keywords, QUERY),
        "`recall --keywords --all-projects`": (*keywords, "--all-projects", QUERY),
        "`brief`": ("palace-keeper", "brief"),
    }
    if with_palace:
        commands["`recall`"] = ("palace-keeper", "recall", QUERY)
        commands["`mempalace search`"] = ("mempalace", "search", QUERY)
    with serving_embeddings() as embedder, scratch_home(**embedder.variables) as home:
        write_history(home.folder)
        home.run("palace-keeper", "reseed", *([] if with_palace else ["--convert-only"]))
        seconds = home.medians(*commands.values(), cwd=home.folder / "work" / PROJECTS[0])
        seconds += home.medians((BARE_PYTHON[0], "-c", REBUILD), runs=3)
    rows = [
        [name, f"{1000 * time:.0f} ms", f"{time / seconds[0]:.1f}"]
        for name, time in zip([*commands, "indexing all sessions"], seconds, strict=True)
    ]
    print_table(["500 sessions", "Time", "Times a bare interpreter"], rows)


if __name__ == "__main__":
    main()
