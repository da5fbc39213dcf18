"""doit's state, in a form that survives a kill and two runs at once."""

import gc
import sqlite3
from pathlib import Path
from typing import Any

from doit.dependency import DatabaseException, SqliteDB

from pipeline.base import folders
from pipeline.base.files import delete, make_private_folder
from pipeline.base.locks import lock


def file() -> Path:
    path = make_private_folder(folders.derived()) / "tasks.db"
    if not path.exists():
        path.touch(mode=0o600)
    return path


class State(SqliteDB):  # type: ignore[misc]
    """doit's SQLite back end, with a commit for each task. A damaged file is started afresh."""

    def _sqlite3(self, name: str) -> sqlite3.Connection:
        with lock("tasks"):
            try:
                return self._connect(name)
            except sqlite3.DatabaseError as error:
                if type(error) is sqlite3.OperationalError and "file format" not in str(error):
                    raise  # a full disk, say, and no damage
            gc.collect()  # closes the failed connection: Windows deletes no open file
            for suffix in ("", "-wal", "-shm"):
                delete(Path(name + suffix))
            return self._connect(str(file()))

    def _connect(self, name: str) -> sqlite3.Connection:
        try:
            connection: sqlite3.Connection = super()._sqlite3(name)
        except DatabaseException as wrapped:  # doit calls every cause damage
            raise wrapped.__context__ or wrapped from None
        connection.isolation_level = None
        for pragma in ("busy_timeout=60000", "journal_mode=wal", "synchronous=normal"):
            connection.execute(f"pragma {pragma}")
        return connection

    def _get_task_data(self, task_id: str) -> Any:
        try:
            return super()._get_task_data(task_id)
        except (ValueError, sqlite3.DatabaseError):
            return {}

    def set(self, task_id: str, dependency: str, value: object) -> None:
        super().set(task_id, dependency, value)
        if dependency == "deps:":  # the last thing that doit records for a task
            self._dirty.discard(task_id)
            row = (task_id, self.codec.encode(self._cache[task_id]))
            try:
                self._conn.execute("insert or replace into doit values (?, ?)", row)
            except sqlite3.DatabaseError as error:
                # Without its record a task merely runs again; a damaged file goes for good.
                if type(error) is not sqlite3.OperationalError:
                    Path(self.name).write_bytes(b"damaged")
