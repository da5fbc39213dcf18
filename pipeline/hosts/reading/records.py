"""The JSON objects in a file, one at a time: one to a line, or each spread over many."""

import codecs
import io
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO

from pipeline.errors import UserError
from pipeline.hosts.reading.fields import Record

MEBIBYTE = 1 << 20
RECORD_LIMIT = 64 * MEBIBYTE

_HEAD_SIZE = 16_384
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BLOCK = MEBIBYTE
_PADDING = codecs.BOM_UTF8 + b"\0 \t\r\n"  # a crash can leave zeros before the next record
_LINE_END = re.compile(b"\n")
_NEXT_RECORD = re.compile(rb"\n(?=\{)(?<![\[,]\n)(?<![\[,]\r\n)")  # and not a list's next item
_DECODER = json.JSONDecoder(strict=False)


class Records:
    """A file's records. Junk and half-written ones are left out, and so are those past `limit`.

    `skim` sees each line's bytes first. A line for which it is true is not parsed.
    """

    def __init__(
        self,
        path: Path,
        *,
        skim: Callable[[bytes], bool] = lambda line: False,
        limit: int = RECORD_LIMIT,
    ) -> None:
        self._path, self._skim, self._limit = path, skim, limit
        self._oversized = 0
        self._tried_up_to = 0  # or junk with many opening braces would be read again for each

    def __iter__(self) -> Iterator[Record]:
        return map(itemgetter(1), self.with_bytes())

    def with_bytes(self) -> Iterator[tuple[bytes, Record]]:
        with _open_as_utf8(self._path) as file:
            while data := file.readline(_BLOCK):
                if len(data) == _BLOCK and not data.endswith(b"\n"):
                    data = self._extended(file, len(data), _LINE_END)
                if self._skim(data):
                    continue
                records = _parse_all(data)
                if not records and data.lstrip(codecs.BOM_UTF8).startswith(b"{"):
                    data, records = self._spread_over_lines(file, len(data))
                for record in records:
                    yield data, record

    def check_complete(self) -> None:
        """Call this last, when all that could be read has been handed over."""
        if self._oversized:
            raise UserError(
                f"a record is larger than {self._limit // MEBIBYTE} MiB, far more than a chat "
                "holds, and was not read. Remove that line, or move the file away"
            )

    def _spread_over_lines(self, file: BinaryIO, taken: int) -> tuple[bytes, list[Record]]:
        next_line = file.tell()
        if next_line > self._tried_up_to and file.read(1) in (b" ", b"\t", b"\r", b"\n", b'"'):
            data = self._extended(file, taken + 1, _NEXT_RECORD)
            if (records := _parse_all(data)) or not data:
                return data, records
            self._tried_up_to = file.tell()
        file.seek(next_line)
        return b"", []

    def _extended(self, file: BinaryIO, taken: int, ending: re.Pattern[bytes]) -> bytes:
        """The bytes just taken, and on to `ending`. They are measured before they are held."""
        start = file.tell() - taken
        end = _find_end(file, ending)
        if end - start > self._limit:
            self._oversized += 1
            file.seek(end)
            return b""
        file.seek(start)
        return file.read(end - start)


def _find_end(file: BinaryIO, ending: re.Pattern[bytes]) -> int:
    size, carried = 4096, b""
    while block := file.read(size):
        if found := ending.search(carried + block, len(carried) - 1):
            return file.tell() - len(block) - len(carried) + found.end()
        size, carried = min(size * 4, _BLOCK), block[-3:]
    return file.tell()


def _open_as_utf8(path: Path) -> BinaryIO:
    """The file's bytes. One that PowerShell saved as UTF-16 is recoded, in memory."""
    with path.open("rb", buffering=0) as file:
        if file.read(2) in _UTF16_MARKS:
            if os.fstat(file.fileno()).st_size > RECORD_LIMIT:
                raise UserError("it is too large to read as UTF-16. Save it as UTF-8")
            file.seek(0)
            return io.BytesIO(file.read().decode("utf-16", "replace").encode())
    return path.open("rb", buffering=_BLOCK // 4)


def head_of(path: Path) -> bytes:
    """The start of a file, as readers are shown it: in UTF-8, with no byte order mark."""
    with path.open("rb", buffering=0) as file:
        head = file.read(_HEAD_SIZE)
    if head.startswith(_UTF16_MARKS):
        return head.decode("utf-16", "replace").encode()
    return head.removeprefix(codecs.BOM_UTF8)


def is_only_begun(path: Path) -> bool:
    """For a file with no whole record: whether it is empty, or its first line is being written."""
    with _open_as_utf8(path) as file:
        if not (start := file.read(_BLOCK).lstrip(_PADDING)):
            return not file.read(1)
        blocks = chain([start], iter(partial(file.read, _BLOCK), b""))
        is_record = path.suffix == ".jsonl" and b'{"'.startswith(start[:2])
        return is_record and not any(b"\n" in block for block in blocks)


def text_lines(path: Path) -> list[str]:
    """The lines of a chat that was saved as plain text."""
    if path.stat().st_size > RECORD_LIMIT:
        raise UserError(
            f"it is larger than {RECORD_LIMIT // MEBIBYTE} MiB. Split it into smaller files"
        )
    with _open_as_utf8(path) as file:
        text = file.read().decode("utf-8-sig", "replace")
    return text.replace("\r\n", "\n").split("\n" if "\n" in text else "\r")


def parse(data: bytes) -> Record | None:
    """The object that these bytes start with, if there is one."""
    return next(iter(_parse_all(data)), None)


def _parse_all(data: bytes) -> list[Record]:
    """After a crash, a host appends its next record to the line that it did not finish."""
    text = data.lstrip(_PADDING).decode("utf-8", "replace")
    records: list[Record] = []
    position = 0
    while text.startswith("{", position):
        try:
            record, position = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            glued = text.find('{"', max(error.pos - 2, position + 1), error.pos + 8)
            with suppress(ValueError, RecursionError):
                records += [_DECODER.decode(text[glued:])] if glued > 0 else []
            break
        except (ValueError, RecursionError):
            break
        records.append(record)
        position += text.startswith("\r", position)
    return records


@lru_cache(maxsize=1)  # every reader asks about the same head in turn
def first_record(head: bytes) -> Record:
    return parse(head) or {}
