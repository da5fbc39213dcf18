"""What we keep on the server beside MemPalace's table of drawers, and every query of ours.

For each file that it mines, MemPalace reads its whole table. So it files through a view that shows
it one installation's drawers: that keeps filing quick, and others' drawers out of its reach.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple
from zlib import crc32

from pipeline.base.errors import UserError
from pipeline.views.team import palaces
from pipeline.views.team.installation import NAME_IN_SOURCE
from pipeline.views.team.membership import Team

if TYPE_CHECKING:
    from pipeline.views.team.connection import Connection

SOURCE = "(metadata->>'source_file')"
WING = "(metadata->>'wing')"
OWNER = f"(substring({SOURCE} from '{NAME_IN_SOURCE}'))"
TIME = rf"(substring({SOURCE} from '\.(\d{{8}}T\d{{6}})\.txt$'))"


class Member(NamedTuple):
    installation: str
    author: str
    model: str
    ticket: str


class Tables:
    """The names in its SQL come from the namespace, which is only letters, digits and `_`."""

    def __init__(self, connection: "Connection", team: Team) -> None:
        self.connection = connection
        self.prefix = f"palace_keeper_{team.namespace}"
        self.drawers = palaces.table_of(team.namespace)
        self.view = palaces.table_of(palaces.own_namespace(team))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """A transaction that no other member's overlaps."""
        with self.connection.transaction():
            self._rows("SELECT pg_advisory_xact_lock(%s)", crc32(self.prefix.encode()))
            yield

    def extension(self) -> str:
        """pgvector's version, or nothing."""
        found = self._rows("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
        return str(found[0][0]) if found else ""

    def add_extension(self) -> None:
        import psycopg

        try:
            with self.locked():
                self._rows("CREATE EXTENSION IF NOT EXISTS vector")
        except (psycopg.ProgrammingError, psycopg.NotSupportedError):
            raise UserError(
                "The team's database lacks pgvector. Have its administrator install that and run "
                "`CREATE EXTENSION vector`."
            ) from None

    def has(self, name: str) -> bool:
        return bool(self._rows("SELECT to_regclass(%s) IS NOT NULL", name)[0][0])

    def are_set_up(self) -> bool:
        return self.has(self.view) and self.has(f"{self.prefix}_members")

    def set_up(self) -> None:
        """Once MemPalace has made its table. Whoever was a member before then files again."""
        index = f"CREATE INDEX IF NOT EXISTS {self.prefix}"
        self._rows(
            f"""
            DROP TABLE IF EXISTS {self.prefix}_members;
            CREATE TABLE {self.prefix}_members (
                installation text PRIMARY KEY,
                author text NOT NULL,
                model text NOT NULL,
                ticket text NOT NULL
            );
            {index}_by_owner ON {self.drawers} ({OWNER});
            {index}_by_time ON {self.drawers} ({WING}, {TIME} DESC NULLS LAST);
            {index}_by_metadata ON {self.drawers} USING gin (metadata jsonb_path_ops);
            CREATE OR REPLACE VIEW {self.view} AS SELECT * FROM {self.drawers}
                WHERE {OWNER} = current_setting('application_name') WITH CHECK OPTION
            """
        )

    def members(self) -> dict[str, Member]:
        rows = self._rows(f"SELECT {', '.join(Member._fields)} FROM {self.prefix}_members")
        return {row[0]: Member(*row) for row in rows}

    def enrol(self, member: Member) -> None:
        self._rows(
            f"""INSERT INTO {self.prefix}_members VALUES (%s, %s, %s, %s)
            ON CONFLICT (installation) DO UPDATE
            SET author = excluded.author, ticket = excluded.ticket""",
            *member,
        )

    def void_ticket(self, installation: str) -> None:
        """If that installation still runs, it then checks its drawers and files what they lack."""
        update = f"UPDATE {self.prefix}_members SET ticket = '' WHERE installation = %s"
        self._rows(update, installation)

    def sources_of(self, installation: str) -> list[str]:
        select = f"SELECT DISTINCT {SOURCE} FROM {self.drawers} WHERE {OWNER} = %s"
        return [source for (source,) in self._rows(select, installation)]

    def delete(self, installation: str, sources: Collection[str]) -> None:
        delete = f"DELETE FROM {self.drawers} WHERE {OWNER} = %s AND {SOURCE} = ANY(%s)"
        self._rows(delete, installation, list(sources))

    def wings(self) -> set[str]:
        """All of them, so that we never name to the server a project that it does not have."""
        rows = self._rows(
            f"""WITH RECURSIVE wings(name) AS (
                SELECT min({WING}) FROM {self.drawers}
                UNION ALL
                SELECT (SELECT min({WING}) FROM {self.drawers} WHERE {WING} > name)
                FROM wings WHERE name IS NOT NULL
            ) SELECT name FROM wings WHERE name IS NOT NULL"""
        )
        return {name for (name,) in rows}

    def latest(self, wing: str, *, without: str, limit: int) -> list[tuple[str, int, str]]:
        """The source, position in it and text of others' drawers, by their chats' own time."""
        return self._rows(
            f"""SELECT {SOURCE}, metadata->'chunk_index', document FROM {self.drawers}
            WHERE {WING} = %s AND {OWNER} <> %s AND metadata ? 'chunk_index'
            ORDER BY {TIME} DESC NULLS LAST LIMIT %s""",
            *(wing, without, limit),
        )

    def size(self) -> int:
        """How many drawers there are: PostgreSQL's estimate, once counting would be slow."""
        estimate = "SELECT reltuples FROM pg_class WHERE oid = to_regclass(%s)"
        if (drawers := int(self._rows(estimate, self.drawers)[0][0])) > 100_000:
            return drawers
        return int(self._rows(f"SELECT count(*) FROM {self.drawers}")[0][0])

    def has_vector_index(self) -> bool:
        select = "SELECT 1 FROM pg_indexes WHERE tablename = %s AND indexdef ~* 'using (hnsw|ivf)'"
        return bool(self._rows(select, self.drawers))

    def _rows(self, statement: str, *values: object) -> list[Any]:
        cursor = self.connection.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else []
