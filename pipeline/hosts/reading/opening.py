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

MEBIBYTE = 1 << 20
RECORD_LIMIT = 64 * MEBIBYTE

_HEAD_SIZE = 16_384
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_ZSTANDARD_MARK = b"\x28\xb5\x2f\xfd"


class DamagedCompression(UserError):
    """What came before the damage could be read."""


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Recoded or unpacked in memory, since nothing unscrubbed may be written."""
    with path.open("rb", buffering=MEBIBYTE // 4) as file:
        mark = file.read(4)
        file.seek(0)
        if mark == _ZSTANDARD_MARK:
            with _unpacked(file) as unpacked:
                yield unpacked
        elif not mark.startswith(_UTF16_MARKS):
            yield file
        elif os.fstat(file.fileno()).st_size > RECORD_LIMIT:
            raise UserError("it is too large to read as UTF-16. Save it as UTF-8")
        else:
            yield io.BytesIO(file.read().decode("utf-16", "replace").encode())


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
    """The same for a file and for its compressed form."""
    return Path(path.name.removesuffix(".zst")).stem


def head_of(path: Path) -> bytes:
    """The start of a file, as readers are shown it: in UTF-8, with no byte order mark."""
    with path.open("rb", buffering=0) as file:
        head = file.read(_HEAD_SIZE)
    if head.startswith(_UTF16_MARKS):
        return head.decode("utf-16", "replace").encode()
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
        text = file.read().decode("utf-8-sig", "replace")
    return text.replace("\r\n", "\n").split("\n" if "\n" in text else "\r")
