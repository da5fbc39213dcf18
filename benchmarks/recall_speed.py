"""Indexing, `recall` and `brief` on the 500-session history, beside a bare interpreter.

`--palace` times `mempalace search` beside them in two ways, and each spares it something: on the
history with cheap vectors, so that it loads no model, and with its model on five sessions.
"""

from argparse import ArgumentParser

from benchmarks.harness import BARE_PYTHON, Home, print_table, scratch_home
from benchmarks.history import PROJECTS, write_history
from tests.support.embedder import serving_embeddings

QUERY = "why does the database query retry after a timeout"  # its words are among the commonest
REBUILD = "from pipeline.views.index import Index; Index().discard(); Index().update(None)"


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
    with serving_embeddings() as embedder, scratch_home(**embedder.variables) as home:
        write_history(home.folder)
        home.run("palace-keeper", "reseed", *([] if with_palace else ["--convert-only"]))
        if with_palace:
            search = ("mempalace", "search", QUERY)
            commands["`recall`"] = ("palace-keeper", "recall", QUERY)
            commands["`mempalace search`, cheap vectors"] = search
            commands["`mempalace search`, its model"] = (*_with_small_real_palace(home), *search)
        project = home.folder / "work" / PROJECTS[0]
        seconds = home.medians(*commands.values(), runs=31, cwd=project)
        seconds += home.medians((BARE_PYTHON[0], "-c", REBUILD), runs=3)
    rows = [
        [name, f"{1000 * time:.0f} ms", f"{time / seconds[0]:.1f}"]
        for name, time in zip([*commands, "indexing all sessions"], seconds, strict=True)
    ]
    print_table(["500 sessions", "Time", "Times a bare interpreter"], rows)


def _with_small_real_palace(home: Home) -> tuple[str, ...]:
    """The start of a command that runs in another home, whose palace has the real model."""
    other = home.folder / "other"
    other.mkdir()
    write_history(other, 5)
    embedder = (f"-u{name}" for name in home.environment if name.startswith("MEMPALACE_"))
    there = ("env", *embedder, f"HOME={other}", f"PALACE_KEEPER_HOME={other / 'keeper'}")
    home.run(*there, "palace-keeper", "reseed")
    return there


if __name__ == "__main__":
    main()
