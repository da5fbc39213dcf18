"""HEAD and its log in a repository that keeps its references in git's `reftable` format.

A table is a row of blocks: those of references, then the compressed ones of their logs. Each holds
records sorted by key, and a newer table's record replaces an older one's.
"""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pipeline.base.files import read_small

_DAMAGE = (OSError, ValueError, IndexError, zlib.error)
_FIRST_BLOCK = 1 << 16  # git's are 4 kB, and HEAD sorts before all of `refs/`


def head(folder: Path) -> str:
    """The reference that HEAD points to, or nothing if it is detached."""
    with suppress(*_DAMAGE):
        for path in reversed(_tables(folder)):
            with open(path, "rb") as file:
                table = file.read(_FIRST_BLOCK)
            start, hash_size = _layout(table)
            if table[start] != ord("r"):
                continue
            block = _Block(table[: _number(table[start + 1 : start + 4])], start + 4)
            for name, kind in block.records():
                block.number()
                target = block.text() if kind == 3 else block.take(kind * hash_size)
                if name == b"HEAD":
                    return target.decode(errors="replace") if kind == 3 else ""
                if name > b"HEAD":
                    break
    return ""


def first_log_line(folder: Path) -> str:
    """The oldest entry in HEAD's log, as the usual format would have it."""
    lines: dict[bytes, str] = {}
    with suppress(*_DAMAGE):
        for path in _tables(folder):
            lines.update(_log_of_head(path.read_bytes()))
    kept = [key for key, line in lines.items() if line]
    return lines[max(kept)] if kept else ""  # a key ends in a number that counts down


def _log_of_head(table: bytes) -> Iterator[tuple[bytes, str]]:
    """An entry that was deleted is empty."""
    header, hash_size = _layout(table)
    start = header if table[header] == ord("g") else _number(table[-20:-12])
    while start and table[start] == ord("g"):
        inflater = zlib.decompressobj()
        block = _Block(inflater.decompress(table[start + 4 :]), 0)
        start = len(table) - len(inflater.unused_data)
        for key, kind in block.records():
            if key > b"HEAD\1":
                return
            line = _log_line(block, hash_size) if kind else ""
            if key.startswith(b"HEAD\0"):
                yield key, line


def _log_line(block: "_Block", hash_size: int) -> str:
    old, new = block.take(hash_size), block.take(hash_size)
    _name, _address, time, _zone = block.text(), block.text(), block.number(), block.take(2)
    message = block.text().decode(errors="replace").strip()
    return f"{old.hex()} {new.hex()} <> {time} +0000\t{message}" if any(new) else ""


class _Block:
    """A cursor over the records of one block."""

    def __init__(self, content: bytes, start: int) -> None:
        self.content, self.position = content, start
        self.end = len(content) - 2 - 3 * _number(content[-2:])  # where its index begins

    def records(self) -> Iterator[tuple[bytes, int]]:
        """Each record's key and kind. The caller reads its value."""
        key = b""
        while self.position < self.end:
            shared, rest = self.number(), self.number()
            key = key[:shared] + self.take(rest >> 3)
            yield key, rest & 7

    def take(self, size: int) -> bytes:
        self.position += size
        return self.content[self.position - size : self.position]

    def text(self) -> bytes:
        return self.take(self.number())

    def number(self) -> int:
        value = -1
        while True:
            byte = self.take(1)[0]
            value = (value + 1) << 7 | byte & 0x7F
            if byte < 0x80:
                return value


def _tables(folder: Path) -> list[Path]:
    """Oldest first."""
    paths = [folder / name for name in read_small(folder / "tables.list", 1 << 20).decode().split()]
    return [path for path in paths if path.is_file()]


def _layout(table: bytes) -> tuple[int, int]:
    """The sizes of its header and of a commit's hash."""
    return (24, 20) if table[4] == 1 else (28, 32 if table[24:28] == b"s256" else 20)


def _number(content: bytes) -> int:
    return int.from_bytes(content, "big")
