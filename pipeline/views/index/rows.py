"""One session's rows in the index: making, storing, reading back and deleting them."""

import json
import sqlite3
from heapq import merge
from typing import Any, NamedTuple

from pipeline.model.session import Session
from pipeline.views.index.database import slots
from pipeline.views.index.passages import Texts, activity_of, passages_of

Row = tuple[Any, ...]


class Rows(NamedTuple):
    sessions: list[Row]
    passages: list[Row]  # without their numbers
    words: list[Row]  # one for each passage
    statements: list[Row]


NONE = Rows([], [], [], [])


def of_session(key: str, session: Session, first: int = 0) -> Rows:
    """With the passages from the exchange at position `first` on."""
    from pipeline.views.index.cards import (
        statements_of,  # a search of a current index never needs it
    )

    listed = (key, session.id, session.host, session.project, session.heading, session.started)
    counts = (len(session.exchanges), json.dumps(dict(session.redactions)))
    rows = Rows([(*listed, session.updated, *counts)], [], [], [])
    refs = session.refs()
    said, done = passages_of(session, first), activity_of(session, first)
    for position, texts in merge(said, done, key=lambda passage: passage[0]):
        exchange = session.exchanges[position]
        place = (key, session.project, position, refs[position].identity)
        time = exchange.time or session.updated or session.started
        files, is_sensitive = "\n".join(exchange.files), "sensitive" in exchange.marks
        rows.passages.append(
            (*place, time, exchange.branch, files, is_sensitive, bool(texts.activity))
        )
        rows.words.append(texts)
    for statement in statements_of(session):
        rows.statements.append((key, session.project, *statement[:-2]))  # without key and id
    _check_storable(rows)
    return rows


def insert(connection: sqlite3.Connection, key: str, stamp: str, rows: Rows) -> None:
    connection.execute("INSERT INTO sources VALUES (?, ?)", (key, stamp))
    for table, found in (("sessions", rows.sessions), ("statements", rows.statements)):
        if found:
            connection.executemany(f"INSERT INTO {table} VALUES {slots(found[0])}", found)
    for passage, texts in zip(rows.passages, rows.words, strict=True):
        added = connection.execute(_INSERT_PASSAGE, passage)
        connection.execute(_INSERT_WORDS, (added.lastrowid, *texts))


def delete(connection: sqlite3.Connection, key: str, first: int = 0) -> None:
    """All but the passages before the exchange at position `first`."""
    later = "FROM passages WHERE key = ? AND position >= ?"
    numbers = connection.execute(f"SELECT number {later}", [key, first]).fetchall()
    connection.executemany("DELETE FROM words WHERE rowid = ?", sorted(numbers))
    connection.execute(f"DELETE {later}", [key, first])
    for table in ("sources", "sessions", "statements"):
        connection.execute(f"DELETE FROM {table} WHERE key = ?", [key])


def stored(connection: sqlite3.Connection, key: str) -> Rows:
    def select(columns: str, table: str, joined: str = "") -> list[Row]:
        query = f"SELECT {columns} FROM {table} {joined} WHERE key = ? ORDER BY {table}.rowid"
        return connection.execute(query, [key]).fetchall()

    return Rows(
        select("*", "sessions"),
        [row[1:] for row in select("*", "passages")],
        select("words.*", "passages", "CROSS JOIN words ON words.rowid = number"),
        select("*", "statements"),
    )


def _check_storable(rows: Rows) -> None:
    """A file edited by hand may hold what SQLite refuses, which must not fail a whole update."""
    for row in (row for table in rows for row in table):
        for value in row:
            if not isinstance(value, int):
                str.encode(value)


_INSERT_PASSAGE = "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
_INSERT_WORDS = (
    f"INSERT INTO words (rowid, {', '.join(Texts._fields)}) VALUES (?, ?, ?, ?, ?, ?, ?)"
)
