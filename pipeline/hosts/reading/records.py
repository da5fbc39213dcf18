"""The JSON objects in a file, one at a time: one to a line, or each spread over many."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import cache, lru_cache, partial
from io import BytesIO
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO

import orjson

from pipeline.base.errors import UserError
from pipeline.base.text import decode
from pipeline.hosts.reading.fields import Record
from pipeline.hosts.reading.opening import MEBIBYTE, RECORD_LIMIT, DamagedCompression, opened

_BLOCK = MEBIBYTE
_PADDING = codecs.BOM_UTF8 + b"\0 \t\r\n"  # a crash can leave zeros before the next record
_INSIDE_A_RECORD = (b" ", b"\t", b"\r", b"\n", b'"')  # how its second line may start
_LINE_END = re.compile(b"\n")
_NEXT_RECORD = re.compile(rb"\n(?=\{)(?<![\[,]\n)(?<![\[,]\r\n)")  # and not a list's next item
_STRING_OR_TRAILING_COMMA = re.compile(r'(?s)("[^"\\]*(?:\\.[^"\\]*)*"?)|,(?=\s*[}\]])')
_DECODER = json.JSONDecoder(strict=False)


class Records:
    """A file's records. Junk and half-written ones are left out, and so are those past `limit`.

    `skim` sees each line's bytes first. A line for which it is true is not parsed.
    With `content`, that is read in place of the file.
    """

    def __init__(
        self,
        path: Path,
        *,
        skim: Callable[[bytes], bool] = lambda line: False,
        limit: int = RECORD_LIMIT,
        content: bytes | None = None,
    ) -> None:
        self._open: Callable[[], AbstractContextManager[BinaryIO]]
        self._open = partial(opened, path) if content is None else partial(BytesIO, content)
        self._line: tuple[BinaryIO, int] | None = None  # the file, and the length of what was taken
        self._skim, self._limit = skim, limit
        self._fault: UserError | None = None
        self._tried_up_to = 0  # or junk with many opening braces would be read again for each

    def __iter__(self) -> Iterator[Record]:
        return chain.from_iterable(map(itemgetter(1), self._parsed()))

    def unparsed(self) -> Iterator[bytes]:
        """The bytes of each record."""
        for data, records in self._parsed():
            records.clear()
            yield data

    def offset(self) -> int | None:
        """Where the latest record's line starts, if it has that to itself."""
        return self._line and self._line[0].tell() - self._line[1]

    def check_complete(self) -> None:
        """Call this last, when all that could be read has been handed over."""
        if self._fault:
            raise self._fault

    def _parsed(self) -> Iterator[tuple[bytes, list[Record]]]:
        try:
            with ExitStack() as stack:
                file = stack.enter_context(self._open())
                # It looks ahead, so that `file` need not go back: that would unpack it all again.
                scout = cache(lambda: stack.enter_context(self._open()))
                while data := file.readline(_BLOCK):
                    if len(data) == _BLOCK and not data.endswith(b"\n"):
                        data = self._extended(data, _LINE_END, file, scout())
                    is_one_line = data.endswith(b"\n") or b"\r" not in data
                    if is_one_line and self._skim(data):
                        continue
                    records = _parse_all(data)
                    if not records and data.lstrip(codecs.BOM_UTF8).startswith(b"{"):
                        data, records = self._spread_over_lines(data, file, scout())
                    if records:
                        self._line = (file, len(data)) if len(records) == 1 else None
                        yield data, records
        except DamagedCompression as error:
            self._fault = error

    def _spread_over_lines(
        self, line: bytes, file: BinaryIO, scout: BinaryIO
    ) -> tuple[bytes, list[Record]]:
        next_line = file.tell()
        if next_line > self._tried_up_to and (indent := file.read(1)) in _INSIDE_A_RECORD:
            data = self._extended(line + indent, _NEXT_RECORD, file, scout)
            if (records := _parse_all(data)) or not data:
                return data, records
            self._tried_up_to = file.tell()
        file.seek(next_line)
        return b"", []

    def _extended(
        self, start: bytes, ending: re.Pattern[bytes], file: BinaryIO, scout: BinaryIO
    ) -> bytes:
        """The bytes just taken, and on to `ending`. They are measured before they are held."""
        position = scout.seek(file.tell())
        end = _find_end(scout, ending)
        if len(start) + end - position <= self._limit:
            return start + file.read(end - position)
        self._fault = UserError(
            f"a record is larger than {self._limit // MEBIBYTE} MiB, far more than a chat "
            "holds, and was not read. Remove that line, or move the file away"
        )
        file.seek(end)
        return b""


def _find_end(file: BinaryIO, ending: re.Pattern[bytes]) -> int:
    size, carried = 4096, b""
    while block := file.read(size):
        if found := ending.search(carried + block, len(carried) - 1):
            return file.tell() - len(block) - len(carried) + found.end()
        size, carried = min(size * 4, _BLOCK), block[-3:]
    return file.tell()


def is_only_begun(path: Path) -> bool:
    """For a file with no whole record: whether it is empty, or its first line is being written."""
    with opened(path) as file:
        if not (start := file.read(_BLOCK).lstrip(_PADDING)):
            return not file.read(1)
        blocks = chain([start], iter(partial(file.read, _BLOCK), b""))
        is_record = path.suffix == ".jsonl" and b'{"'.startswith(start[:2])
        return is_record and not any(b"\n" in block for block in blocks)


def parse(data: bytes) -> Record | None:
    """The object that these bytes start with, if there is one."""
    return next(iter(_parse_all(data)), None)


def _parse_all(data: bytes) -> list[Record]:
    """The objects in a line. After a crash, a host appends to the line that it did not finish."""
    try:  # for a huge line it would reserve a dozen times as much memory
        if type(whole := len(data) < _BLOCK and orjson.loads(data)) is dict:
            return [whole]
    except orjson.JSONDecodeError:
        pass  # it is three times as fast as `json`, and far stricter
    text = decode(data.lstrip(_PADDING))
    records: list[Record] = []
    position, may_mend = 0, True
    while text.startswith("{", position):
        try:
            record, position = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            if may_mend and _is_trailing_comma(text, error.pos):
                text, may_mend = _STRING_OR_TRAILING_COMMA.sub(r"\1", text[position:]), False
                position = 0
                continue
            glued = text.find('{"', max(error.pos - 2, position + 1), error.pos + 8)
            with suppress(ValueError, RecursionError):
                records += [_DECODER.decode(text[glued:])] if glued > 0 else []
            break
        except (ValueError, RecursionError):
            break
        records.append(record)
        position += text.startswith("\r", position)
    return records


def _is_trailing_comma(text: str, position: int) -> bool:
    """Whether a comma is left of a deleted last field. Python before 3.13 blames the bracket."""
    near = text[max(position - 80, 0) : position + 1].rstrip("}]").rstrip()
    return near.endswith(",") and text[position : position + 80].lstrip(", \t\r\n")[:1] in (
        "}",
        "]",
    )


@lru_cache(maxsize=1)  # every reader asks about the same head in turn
def first_record(head: bytes) -> Record:
    return parse(head) or {}
