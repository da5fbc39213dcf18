"""claude-mem's SQLite file: finding it, and reading it while its worker may be writing."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from pipeline.base.errors import UserError
from pipeline.base.files import sqlite_address

Row = dict[str, Any]

# Columns as they were called before its migration 17.
OLD_NAMES = {"claude_session_id": "content_session_id", "sdk_session_id": "memory_session_id"}
# Tables, each with a column, of which any claude-mem database has at least one.
SIGNS = {"sdk_sessions": "project", "memories": "session_id", "memory_items": "project_id"}


class Database:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        names = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        self.tables: list[str] = [name for (name,) in names]

    def rows(self, table: str) -> Iterator[Row]:
        return self._select(f"FROM {_quoted(table)}") if table in self.tables else iter(())

    def row(self, table: str, rowid: int) -> Row:
        return next(self._select(f"FROM {_quoted(table)} WHERE rowid = ?", rowid))

    def count(self, table: str) -> int:
        with suppress(sqlite3.OperationalError):  # a virtual table whose module we lack
            return int(
                self.connection.execute(f"SELECT count(*) FROM {_quoted(table)}").fetchone()[0]
            )
        return 0

    def has_column(self, table: str, column: str) -> bool:
        query = "SELECT 1 FROM pragma_table_info(?) WHERE name = ?"
        return self.connection.execute(query, (table, column)).fetchone() is not None

    def _select(self, source: str, *values: object) -> Iterator[Row]:
        cursor = self.connection.execute(f"SELECT rowid AS rowid, * {source}", values)
        columns = [OLD_NAMES.get(name, name) for name, *_ in cursor.description]
        return (dict(zip(columns, row, strict=True)) for row in cursor)


@contextmanager
def opened(path: Path) -> Iterator[Database]:
    """Read-only, and in one transaction, so that all of it is from one moment."""
    if not path.is_file():
        raise UserError(f"{path} is not a file. Name claude-mem's database, claude-mem.db.")
    try:
        with closing(_connect(path)) as connection:
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.execute("BEGIN")
            database = Database(connection)
            if not any(database.has_column(*sign) for sign in SIGNS.items()):
                raise UserError(
                    f"{path} has none of claude-mem's tables. If it is a copy, copy the -wal file "
                    "beside it too; or name the original, which is only read."
                )
            yield database
    except sqlite3.DatabaseError as error:
        raise UserError(
            f"{path} cannot be read as a claude-mem database ({error}). Name its claude-mem.db."
        ) from None


def _connect(path: Path) -> sqlite3.Connection:
    # In a read-only folder SQLite cannot make its side files. Without a log it needs none.
    is_frozen = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    options = "immutable=1" if is_frozen else "mode=ro"
    return sqlite3.connect(
        f"{sqlite_address(path)}?{options}", uri=True, timeout=30, isolation_level=None
    )


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
