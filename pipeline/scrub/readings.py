"""Other readings of a text: without colour codes, escapes or the borders of a box."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import unescape
from io import StringIO
from typing import NamedTuple
from urllib.parse import unquote

from pipeline.scrub.model import regex
from pipeline.scrub.words import is_random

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
# How addresses, shells and JSON write a character that means something to them.
_ESCAPE = (
    r"%(?:25(?=[2-7][0-9A-F]))?(?P<ascii>[2-7][0-9A-Fa-f])|%(?P<utf8>[C-Fc-f]\w(?:%[89ABab]\w){1,3})"
    r"""|'\\''|'"'"'|\\u(?P<code>[0-9a-fA-F]{4})|\\{1,3}[ -/:-@\[-`{-~]|`[$"`]|\^[&|<>^]"""
)
_BORDER = r"\n(?:(?<=[│┃║|]\n)|(?<=[│┃║|][ \r]\n)) {0,8}[│┃║|] {1,8}(?=(?P<next>[\w+/.=-]+))"

Change = tuple[int, int, str]  # a start, an end, and the one character or none that it reads as


class Reading(NamedTuple):
    text: str
    starts: Sequence[int]  # where each piece of `text` starts
    origins: Sequence[int]  # where the same piece starts in the original
    keeps_gaps: bool = False  # whether what was left out of a value stays when the value goes

    def originals(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The parts of the original that read as `text[start:end]`."""
        first, last = bisect_right(self.starts, start) - 1, bisect_right(self.starts, end - 1) - 1
        origin = self.origins[first] + start - self.starts[first]
        for gap in range(first + 1, last, 2) if self.keeps_gaps else ():
            yield origin, self.origins[gap]
            origin = self.origins[gap + 1]
        is_decoded = last % 2  # plain and decoded pieces take turns
        plain_end = self.origins[last] + end - self.starts[last]
        yield origin, self.origins[last + 1] if is_decoded else plain_end


def undisguised(text: str) -> Reading | None:
    """The text without all that a terminal or a browser would not show. None if it has none."""
    return _decoded(text, _DISGUISE, _decode)


def unescaped(text: str) -> Reading | None:
    """The text as a shell or a server would take it. None if that is as it is written."""
    return _decoded(text, regex(_ESCAPE), _unescape)


def unboxed(text: str) -> Reading | None:
    """The text with each token in one piece that a terminal's box had wrapped, if there is one."""
    if "|" not in text and "│" not in text and "┃" not in text and "║" not in text:
        return None
    joints = []
    for border in regex(_BORDER).finditer(text):
        start = border.start()
        line = text[max(start - 400, 0) : start].rpartition("\n")[2]
        filled = line.rstrip(" \r│┃║|")
        is_table = "|" in filled.lstrip(" |")
        is_full = filled and len(line) - len(filled) <= 4
        if is_full and not is_table and _is_rest_of_a_token(border["next"]):
            joints.append((start - len(line) + len(filled), border.end(), ""))
    return _changed(text, joints)._replace(keeps_gaps=True) if joints else None


def _is_rest_of_a_token(word: str) -> bool:
    is_scrap = len(word) < 8 and not regex(r"[A-Z]?[a-z]+\.?|[A-Z_]+=?|\W+").fullmatch(word)
    return (is_scrap or is_random(word)) and not regex(r"[A-Z_]{3,}=.").match(word)


def _decoded(
    text: str, pattern: re.Pattern[str], decode: Callable[[re.Match[str]], str]
) -> Reading | None:
    if not pattern.search(text):
        return None
    return _changed(text, ((*match.span(), decode(match)) for match in pattern.finditer(text)))


def _changed(text: str, changes: Iterable[Change]) -> Reading:
    # A pasted log can have millions of escapes, so no object is kept for each.
    seen, starts, origins = StringIO(newline=""), array("I", [0]), array("I", [0])
    for start, end, character in changes:
        starts.append(starts[-1] + seen.write(text[origins[-1] : start]))
        starts.append(starts[-1] + seen.write(character))
        origins.extend((start, end))
    seen.write(text[origins[-1] :])
    return Reading(seen.getvalue(), starts, origins)


def _decode(match: re.Match[str]) -> str:
    if escape := match["escape"]:
        return chr(int(escape[1:], 16)) if escape[1:] else _CONTROLS.get(escape, escape)
    if match["percent"]:
        return chr(int(match["percent"], 16))
    if match["entity"]:
        return unescape(match[0]).replace("\xa0", " ")
    return _PLAIN.get(match[0], "")


def _unescape(match: re.Match[str]) -> str:
    if number := match["ascii"] or match["code"]:
        return chr(int(number, 16))
    return unquote(match[0])[0] if match["utf8"] else match[0][-1]
