"""An export's conversations, one at a time: all of them may not fit in memory."""

import json
import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from io import TextIOWrapper
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from pipeline.base.errors import UserError
from pipeline.hosts.reading.fields import Record
from pipeline.hosts.reading.opening import MEBIBYTE, RECORD_LIMIT, head_of, opened
from pipeline.hosts.web import CONVERSATIONS

_BETWEEN = re.compile(r"[\s,\[]*")
_DAMAGED = "it is an export that is cut short or damaged. Download it again"


def conversations_in(path: Path) -> Iterator[Record]:
    if not head_of(path).startswith(b"PK"):
        with opened(path) as file:
            yield from _items(file)
        return
    try:
        with ZipFile(path) as export:
            for name in _parts(export):
                with export.open(name) as part:
                    yield from _items(part)
    except (BadZipFile, zlib.error, EOFError):
        raise UserError(_DAMAGED) from None
    except (NotImplementedError, RuntimeError):  # which is how a password shows
        raise UserError(
            "it is a zip that cannot be opened. Unpack it, and name its folder"
        ) from None


def branch(
    last: str, messages: Mapping[str, Record], parent_of: Callable[[Record], str]
) -> list[Record]:
    """The messages from the first to this one. The others were edited away or written anew."""
    found: dict[str, Record] = {}
    while last in messages and last not in found:
        found[last] = messages[last]
        last = parent_of(messages[last])
    return list(found.values())[::-1]


def _parts(export: ZipFile) -> list[str]:
    names = [
        n for n in export.namelist() if re.fullmatch(CONVERSATIONS, PurePosixPath(n).name.lower())
    ]
    if not names:
        raise UserError(
            "it is a zip without a conversations.json, so no export of ChatGPT or claude.ai. "
            "If it holds further zips or transcripts, unpack it and name those"
        )
    return sorted(names)


def _items(file: IO[bytes]) -> Iterator[Record]:
    """The objects of a JSON list. One that is not yet whole is parsed again with twice the text."""
    stream, decoder = TextIOWrapper(file, "utf-8-sig", errors="replace"), json.JSONDecoder()
    text, position = "", 0
    while True:
        position = gap.end() if (gap := _BETWEEN.match(text, position)) else position
        if text.startswith("]", position):
            return
        try:
            item, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError):
            text, position = text[position:], 0
            if len(text) >= RECORD_LIMIT:
                raise UserError(
                    f"one of its chats is damaged, or larger than {RECORD_LIMIT // MEBIBYTE} MiB. "
                    "Those before it were read. Download the export again"
                ) from None
            if not (more := stream.read(max(len(text), MEBIBYTE))):
                raise UserError(_DAMAGED) from None
            text += more
        else:
            if isinstance(item, dict):
                yield item
