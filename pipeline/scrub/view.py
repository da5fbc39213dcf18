"""Text as a person reads it: without colour codes, invisible characters and escapes."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from html import unescape
from io import StringIO
from typing import NamedTuple

_PLAIN = {"\xa0": " ", "“": '"', "”": '"', "‘": "'", "’": "'"}
# Every alternative starts with a plain character, which lets `re` skip the rest of the text.
_COLOUR = r"\[[0-9;]{0,24}[mK]"
_DISGUISE = re.compile(
    "|".join(
        [
            r"\x1b\[[0-9;?]{0,24}[A-Za-z]",
            rf"\\\\?(?:x1[bB]|u001[bB]|033|e){_COLOUR}",
            rf"\^\[{_COLOUR}",
            rf"␛{_COLOUR}",
            r"\[[0-9]{1,2}(?:;[0-9]{1,3}){0,6}m",
            *"\0\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff",
            r"\\\r?\n",
            *(rf"""{q}\s{{0,40}}[+.&]\s{{0,40}}{q}(?=[\w+/-]{{4}})""" for q in "\"'"),
            *(rf"""{q}(?<=[\w-]{q})\s{{1,40}}{q}(?=[\w+/-]{{12,200}}{q}\s*\))""" for q in "\"'"),
            r"\\\\{0,6}(?P<escape>u00[0-9a-fA-F]{2}|[nrt\"'/_*.=+-])",
            r"%(?:25)?(?P<percent>[2357][0-9A-Fa-f]|0[9AaDd]|40)",
            r"&(?P<entity>quot|amp|apos|lt|gt|nbsp|#[0-9]{2,3}|#x[0-9a-fA-F]{2});",
            *_PLAIN,
        ]
    )
)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


class View(NamedTuple):
    text: str
    starts: Sequence[int]  # where each piece of `text` starts
    origins: Sequence[int]  # where the same piece starts in the original

    def original(self, start: int, end: int) -> tuple[int, int]:
        """The stretch of the original that reads as `text[start:end]`."""
        first, last = bisect_right(self.starts, start) - 1, bisect_right(self.starts, end - 1) - 1
        is_decoded = last % 2  # plain and decoded pieces take turns
        return (
            self.origins[first] + start - self.starts[first],
            self.origins[last + 1] if is_decoded else self.origins[last] + end - self.starts[last],
        )


def undisguised(text: str) -> View | None:
    """None if the text reads as it is written."""
    if not _DISGUISE.search(text):
        return None
    # A pasted log can have millions of escapes, so no object is kept for each.
    seen, starts, origins = StringIO(newline=""), array("I", [0]), array("I", [0])
    for match in _DISGUISE.finditer(text):
        starts.append(starts[-1] + seen.write(text[origins[-1] : match.start()]))
        starts.append(starts[-1] + seen.write(_decode(match)))
        origins.extend(match.span())
    seen.write(text[origins[-1] :])
    return View(seen.getvalue(), starts, origins)


def _decode(match: re.Match[str]) -> str:
    """One character, or none."""
    if escape := match["escape"]:
        return chr(int(escape[1:], 16)) if escape[1:] else _CONTROLS.get(escape, escape)
    if match["percent"]:
        return chr(int(match["percent"], 16))
    if match["entity"]:
        return unescape(match[0]).replace("\xa0", " ")
    return _PLAIN.get(match[0], "")
