"""doit's record of what is fresh: its back end, its check of files, and its reasons in words."""

import gc
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from inspect import signature
from pathlib import Path
from typing import Any

import orjson
from doit.dependency import DatabaseException, FileChangedChecker, SqliteDB
from doit.task import Task
from doit.tools import config_changed

from pipeline.base import folders
from pipeline.base.files import delete, make_private_folder, short_name, stamp
from pipeline.base.locks import lock

_NAME = "tasks.db"


def exists() -> bool:
    return (folders.derived() / _NAME).exists()


def file() -> Path:
    path = make_private_folder(folders.derived()) / _NAME
    if not path.exists():
        path.touch(mode=0o600)
    return path


class Unless:
    """An `uptodate` check that `doit info` can put in words: the task runs, unless this holds."""

    def __init__(self, reason: str, holds: Callable[[], bool] = lambda: False) -> None:
        self.reason, self.holds = reason, holds

    def __call__(self) -> bool:
        return self.holds()

    def __repr__(self) -> str:
        return self.reason


class Configuration(config_changed):  # type: ignore[misc]
    """doit's `config_changed`, worked out once for all the tasks that share it."""

    def __init__(self, values: dict[str, object]) -> None:
        super().__init__(short_name(repr(values).encode(errors="replace")))
        self.config_digest = self.config
        self.__signature__ = signature(self.__call__)  # doit asks for it at each check

    def holds_for(self, saved: dict[str, Any]) -> bool:
        return bool(saved.get("_config_changed") == self.config)

    def __repr__(self) -> str:
        return "a view's version has changed, or a setting that views use"


class StampChecker(FileChangedChecker):  # type: ignore[misc]
    """doit records a `file_dep` as it is after the action, and so misses a change during it.

    This records the file as it was before.
    """

    def __init__(self) -> None:
        self._before: dict[str, str] = {}

    def info(self, file: str) -> str:
        return stamp(file)

    def check_modified(self, file: str, current: str, recorded: str) -> bool:
        return current != recorded

    def get_state(self, file: str, recorded: str | None) -> str:
        return self._before.pop(file, "")

    def look_at(self, task: Task) -> None:
        """The first action of each task that has a `file_dep`."""
        self._before |= {file: stamp(file) for file in task.file_dep}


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

    def load_all(self) -> None:
        """Read every record at once, which is far cheaper than one by one."""
        with suppress(ValueError, sqlite3.DatabaseError):  # each is then read when it is needed
            rows = self._conn.execute("select task_id, cast(task_data as text) from doit")
            rows.row_factory = None
            self._cache.update({n: orjson.loads(data) for n, data in rows if n not in self._cache})

    def remove_subtasks(self, group: str) -> None:
        self._conn.execute("delete from doit where task_id glob ?", [f"{group}:*"])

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
