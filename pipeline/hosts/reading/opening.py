"""A transcript's bytes in UTF-8, though it may be stored as UTF-16 or compressed."""

import codecs
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from pipeline.base.errors import UserError
from pipeline.base.text import UTF16_MARKS, decode

MEBIBYTE = 1 << 20
RECORD_LIMIT = 64 * MEBIBYTE

_HEAD_SIZE = 16_384
_ZSTANDARD_MARK = b"\x28\xb5\x2f\xfd"


class DamagedCompression(UserError):
    """A compressed file is cut short or damaged. What came before that could be read."""


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """The file in UTF-8, recoded or unpacked in memory: nothing unscrubbed may be written."""
    with path.open("rb", buffering=MEBIBYTE // 4) as file:
        mark = file.read(4)
        file.seek(0)
        if mark == _ZSTANDARD_MARK:
            with _unpacked(file) as unpacked:
                yield unpacked
        elif mark[:2] not in UTF16_MARKS:
            yield file
        elif os.fstat(file.fileno()).st_size > RECORD_LIMIT:
            raise UserError("it is too large to read as UTF-16. Save it as UTF-8")
        else:
            yield io.BytesIO(decode(file.read()).encode())


@contextmanager
def _unpacked(file: BinaryIO) -> Iterator[BinaryIO]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        with zstd.ZstdFile(file) as unpacked:
            yield cast(BinaryIO, unpacked)
    except (zstd.ZstdError, EOFError):
        raise DamagedCompression(
            "it is compressed, and cut short or damaged. If it is still being written, run again"
        ) from None


def stem_of(path: Path) -> str:
    """A file's name without its suffixes: the same for the file and for its compressed form."""
    return Path(path.name.removesuffix(".zst")).stem


def head_of(path: Path) -> bytes:
    """The start of a file, as readers are shown it: in UTF-8, with no byte order mark."""
    with path.open("rb", buffering=0) as file:
        head = file.read(_HEAD_SIZE)
    if head[:2] in UTF16_MARKS:
        return decode(head).encode()
    if head.startswith(_ZSTANDARD_MARK):
        with opened(path) as unpacked:
            head = unpacked.read(_HEAD_SIZE)
    return head.removeprefix(codecs.BOM_UTF8)


def text_lines(path: Path) -> list[str]:
    """The lines of a chat that was saved as plain text."""
    with opened(path) as file:
        if file.seek(0, os.SEEK_END) > RECORD_LIMIT:
            raise UserError(
                f"it is larger than {RECORD_LIMIT // MEBIBYTE} MiB. Split it into smaller files"
            )
        file.seek(0)
        text = decode(file.read())
    return text.replace("\r\n", "\n").split("\n" if "\n" in text else "\r")
