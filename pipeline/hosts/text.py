"""Plain text chats: `> prompt` lines, the answer, then a blank line. No host writes these."""

import os
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from pipeline.base.text import decode
from pipeline.hosts import vscode
from pipeline.model.session import Session

NAME = "text"

_QUOTE_MARKS = ("> ", ">\N{NO-BREAK SPACE}")  # the second in text copied from a web page
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


class _Run(NamedTuple):
    """Lines that are all quoted, or all not."""

    is_quoted: bool
    lines: list[str]

    @property
    def starts_at_once(self) -> bool:
        return bool(self.lines[0].strip())

    @property
    def is_blank(self) -> bool:
        return not any(line.strip() for line in self.lines)


def recognises(head: bytes) -> bool:
    """Whether this is a chat. A document's opening quotation is followed by a gap or a heading."""
    text = decode(head).lstrip()
    if not text.startswith(_QUOTE_MARKS) or text.startswith("> [!"):
        return False
    runs = _runs(text.replace("\r\n", "\n").split("\n"))
    if len(runs) == 1 or runs[1].starts_at_once or runs[1].is_blank:
        return True
    return len(runs) > 2 and not "".join(runs[1].lines).startswith("#")


def read(path: Path) -> Iterator[Session]:
    from pipeline.hosts.copilot.prompts import is_machine_made
    from pipeline.hosts.reading.dialogue import Dialogue
    from pipeline.hosts.reading.opening import text_lines

    dialogue = Dialogue()
    for quoted, answer in _exchanges(_runs(text_lines(path))):
        prompt = "\n".join(line[2:] for line in quoted)
        if not is_machine_made(prompt):
            dialogue.begin(prompt)
        dialogue.say("\n".join(answer).lstrip("\n").rstrip())
    yield dialogue.session(*_identity(path))


def _identity(path: Path) -> tuple[str, str]:
    """The host and id of a chat. The hand-made set-up for VS Code names each file after its id."""
    from uuid import NAMESPACE_URL, uuid5

    if re.fullmatch(_UUID, path.stem):
        return vscode.NAME, path.stem.lower()
    return NAME, str(uuid5(NAMESPACE_URL, Path(os.path.realpath(path)).as_uri()))


def _runs(lines: list[str]) -> list[_Run]:
    fences = [number for number, line in enumerate(lines) if line.lstrip().startswith("```")]
    pairs = zip(fences[::2], fences[1::2], strict=False)
    code = {number for start, end in pairs for number in range(start, end)}

    def is_quoted(numbered: tuple[int, str]) -> bool:
        number, line = numbered
        return (line == ">" or line.startswith(_QUOTE_MARKS)) and number not in code

    return [
        _Run(quoted, [line for _, line in run])
        for quoted, run in groupby(enumerate(lines), is_quoted)
    ]


def _exchanges(runs: list[_Run]) -> list[tuple[list[str], list[str]]]:
    """Prompts and answers. A quotation in an answer is spaced unlike this file's prompts."""
    if runs and not runs[0].is_quoted:
        runs = runs[1:]
    quotes, rests = runs[::2], [*runs[1::2], _Run(False, [""])]
    answers_at_once = rests[0].starts_at_once
    has_gaps = any(not rest.lines[-1].strip() for rest in rests[: len(quotes) - 1])
    exchanges: list[tuple[list[str], list[str]]] = []
    for quote, rest in zip(quotes, rests, strict=False):
        before = exchanges[-1][1] if exchanges else [""]
        fits_before = not (has_gaps and before[-1].strip())
        if fits_before and (rest.starts_at_once or rest.is_blank or not answers_at_once):
            exchanges.append((quote.lines, list(rest.lines)))
        else:
            before += quote.lines + rest.lines
    return exchanges
