"""The team's palace on a scratch PostgreSQL, with a loopback embedder in place of the model.

Writers and server share this machine. Large palaces are loaded with SQL, from filed drawers.
It takes under six minutes on two cores.
"""

import json
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime, timedelta, timezone

from benchmarks.harness import Home, print_table, scratch_home
from benchmarks.history import Writer, write_session
from pipeline.views.team.connection import VARIABLE
from pipeline.views.team.palaces import table_of
from pipeline.views.team.tables import OWNER
from tests.support.embedder import bag_of_words, serving_embeddings
from tests.team import postgres

WRITERS, SIZES = (1, 2, 8), (10_000, 100_000)
SESSIONS, EXCHANGES = 20, 8  # of each writer
PLAIN_FILES = 3  # few, since a plain mine reads the whole table for each
WINGS, PEOPLE = 10, 100
TABLE = table_of("bench")
QUERY = "retry the queue after a timeout"


class Bench:
    def __init__(self, server: postgres.Postgres, embedder: dict[str, str], homes: ExitStack):
        self.server, self.homes, self.writer = server, homes, Writer(seed=3)
        self.database = server.new_database()
        self.variables = embedder | {VARIABLE: server.address(self.database)}
        self.variables["PALACE_KEEPER_SEARCH_TIMEOUT"] = "600"  # or we might time a failure

    def sql(self, statement: str, *values: object) -> list:
        return self.server.sql(self.database, statement, *values)

    def drawers(self) -> int:
        return self.sql(f"SELECT count(*) FROM {TABLE}")[0][0]

    def member(self) -> Home:
        home = self.homes.enter_context(scratch_home(**self.variables))
        (git := home.folder / "work" / "shop" / ".git").mkdir(parents=True)
        (git / "config").write_text('[remote "origin"]\nurl = git@example.com:acme/shop\n')
        home.data.mkdir()
        (home.data / "config.yaml").write_text(json.dumps({"team": {"namespace": "bench"}}))
        home.run("palace-keeper", "team", "share", "--yes", cwd=git.parent)
        return home

    def filing(self, homes: list[Home], sessions: int) -> tuple[int, float]:
        """The drawers that these members file at once, and the seconds that it takes."""
        start = datetime(2026, 3, 1, tzinfo=timezone.utc)
        for home in homes:
            for day in range(sessions):
                write_session(home.folder, self.writer, "shop", start + timedelta(day), EXCHANGES)
            home.run("palace-keeper", "reseed", "--convert-only")
        before, began = self.drawers(), time.perf_counter()
        with ThreadPoolExecutor(len(homes)) as pool:
            list(pool.map(lambda home: home.run("palace-keeper", "team", "sync"), homes))
        return self.drawers() - before, time.perf_counter() - began

    def grow_to(self, size: int) -> None:
        """Copies of filed drawers, spread over wings and people, each made unique."""
        self.sql(
            "CREATE TABLE IF NOT EXISTS seeds AS "
            f"SELECT row_number() OVER () - 1 AS n, * FROM {TABLE}"
        )
        seeds = self.sql("SELECT count(*) FROM seeds")[0][0]
        self.sql(f"""
            INSERT INTO {TABLE}
            SELECT md5(i::text), i || ' ' || a.document, a.metadata || jsonb_build_object(
                'wing', CASE i % {WINGS} WHEN 0 THEN a.metadata->>'wing' ELSE 'w' || i % {WINGS}
                END,
                'source_file', regexp_replace(
                    a.metadata->>'source_file', 'team-[0-9a-f]+',
                    'team-' || left(md5((i / 7 % {PEOPLE})::text), 16) || '/' || i / 7)
            ), a.embedding + b.embedding, now()
            FROM generate_series({self.drawers()}, {size - 1}) AS i
            JOIN seeds a ON a.n = i % {seeds} JOIN seeds b ON b.n = (i / {seeds} + 7 * i) % {seeds}
        """)
        self.sql(f"VACUUM ANALYZE {TABLE}")

    def add_vector_index(self) -> float:
        """As docs/teams.md says. Returns the seconds that it takes."""
        began = time.perf_counter()
        self.sql(f"CREATE INDEX ON {TABLE} USING hnsw (embedding vector_cosine_ops)")
        self.sql(f"ALTER DATABASE {self.database} SET hnsw.iterative_scan = relaxed_order")
        return time.perf_counter() - began

    def hand_over_a_wing(self, home: Home) -> None:
        """As if this member had filed all of it."""
        name = next(home.data.glob("segments/team-*")).name
        self.sql(f"""
            UPDATE {TABLE} SET metadata = metadata || jsonb_build_object('source_file', replace(
                metadata->>'source_file', {OWNER}, '{name}'))
            WHERE metadata->>'wing' = 'w1'
        """)

    def query_time(self, *, in_wing: bool) -> str:
        """MemPalace's own query, as the server times it."""
        [(wing,)] = self.sql(
            "SELECT jsonb_build_object('wing', metadata->'wing')::text FROM seeds LIMIT 1"
        )
        query = (
            "EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) SELECT id, document, metadata, "
            f"embedding <=> '{bag_of_words(QUERY)}' AS distance FROM {TABLE} "
            f"WHERE {f'metadata @> $${wing}$$' if in_wing else 'TRUE'} ORDER BY distance LIMIT 300"
        )
        runs = [self.sql(query)[0][0][0]["Execution Time"] for _ in range(5)]
        return f"{statistics.median(runs):.0f} ms"

    def recall_row(self, label: str, reader: Home) -> list[str]:
        recall, shop = ("palace-keeper", "recall", QUERY, "--json"), reader.folder / "work" / "shop"
        if not any(
            hit["source"] == "team" for hit in json.loads(reader.run(*recall, cwd=shop).output)
        ):
            raise SystemExit("The team's palace did not answer, so there is nothing to time.")
        alone = ("env", "PALACE_KEEPER_TEAM=null", *recall)
        own, both, everywhere = reader.medians(
            alone, recall, (*recall, "--all-projects"), runs=3, cwd=shop
        )
        size = self.sql("SELECT pg_total_relation_size(%s)", TABLE)[0][0] / self.drawers()
        return [
            label,
            f"{both:.1f} s, {both / own:.2f}",
            f"{everywhere:.1f} s, {everywhere / own:.2f}",
            self.query_time(in_wing=True),
            self.query_time(in_wing=False),
            f"{size / 1000:.1f} kB",
        ]

    def direct_filing(self, home: Home) -> tuple[int, float]:
        """A plain `mempalace mine` of a few segments into the team's table, for comparison."""
        texts = home.folder / f"texts-{self.drawers()}"
        texts.mkdir()
        for number in range(PLAIN_FILES):
            pairs = (f"> {self.writer.prose(80)}\n{self.writer.prose(900)}\n\n" for _ in range(4))
            (texts / f"{number}.txt").write_text("".join(pairs))
        direct = {
            "MEMPALACE_PGVECTOR_DSN": self.variables[VARIABLE],
            "MEMPALACE_PGVECTOR_SHARED_NAMESPACE": "bench",
        }
        plain = Home(home.folder, home.environment | direct)
        mine = ("--palace", texts.with_suffix(".palace"), "mine", texts, "--mode", "convos")
        before = self.drawers()
        seconds = plain.run("mempalace", "--backend", "pgvector", *mine, "--wing", "plain").seconds
        return self.drawers() - before, seconds


def _rate(label: str, drawers: int, seconds: float, unit: float) -> list[object]:
    rate = drawers / seconds
    return [label, drawers, f"{seconds:.1f} s", f"{rate:.1f}", f"{rate / unit:.2f}"]


def main() -> None:
    if not postgres.is_installed():
        sys.exit(postgres.MISSING)
    options = {"shared_buffers": "1GB", "maintenance_work_mem": "1GB", "max_wal_size": "4GB"}
    with (
        postgres.serving_postgres(**options) as server,
        serving_embeddings() as embedder,
        ExitStack() as homes,
    ):
        bench = Bench(server, embedder.variables, homes)
        filed = {
            f"{writers} at once": bench.filing([bench.member() for _ in range(writers)], SESSIONS)
            for writers in WRITERS
        }
        reader, recalls = bench.member(), []
        bench.filing([reader], 2)
        reader.run("palace-keeper", "reseed")
        for size in SIZES:
            bench.grow_to(size)
            recalls.append(bench.recall_row(f"{size:,}", reader))
            filed[f"1, into {size:,}"] = bench.filing([writer := bench.member()], SESSIONS)
            filed[f"`mempalace mine`, into {size:,}"] = bench.direct_filing(reader)
        bench.hand_over_a_wing(writer)  # before the index, which would make that slow
        filed[f"1, with {size // WINGS:,} of them its own"] = bench.filing([writer], 3)
        built = f"with HNSW (built in {bench.add_vector_index():.0f} s)"
        recalls.append(bench.recall_row(f"{size:,} {built}", reader))
        filed[f"1, into {size:,} with HNSW"] = bench.filing([bench.member()], SESSIONS)
    unit = filed["1 at once"][0] / filed["1 at once"][1]
    print_table(
        ["Writers", "Drawers", "Time", "Drawers/s", "Against one writer"],
        [_rate(label, *figures, unit) for label, figures in filed.items()],
    )
    header = ["Drawers", "`recall`, against no team", "With `--all-projects`"]
    print_table([*header, "Query of one wing in ten", "Query of all", "Size of a drawer"], recalls)


if __name__ == "__main__":
    main()
