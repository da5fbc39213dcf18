"""The readers of private keys, whole or cut short, whatever was done to their lines."""

import re
from collections.abc import Iterator

from pipeline.scrub.judges import Judge
from pipeline.scrub.model import Rule, regex
from pipeline.scrub.values import Span
from pipeline.scrub.words import is_random

_TITLE = r"[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?(?: ?-{2,5})?"
# Line ends, real or escaped, and the margins of strings, quotations, comments, diffs and listings.
_GAP = (
    r"""(?:\\{1,4}[nr]|[\s"'`,+>#*|;:.…→│\\-]|// |\d{1,5}(?=[\s:|→│])|<br ?/?>|&\#1[03];){0,80}?"""
)
_PIECE = (
    rf"{_GAP}(?:(?P<footer>-{{2,5}} ?END {_TITLE})"
    r"|(?P<header>(?:Proc-Type|DEK-Info|Version|Comment|Charset): "
    r"(?:[\w,-]{1,60}(?= \S{9})|[^\r\n\\]{1,100}))"
    r"|(?P<run>(?!\d{1,5}[\s:|→│]|// |\+\s)[\w+/=]+))"
)
_BEHIND_A_MARGIN = r"\r?\n[^\n]{1,80}?[ :|](?P<run>[A-Za-z0-9+/]{60,80})(?![^\r\n])"
_PIECE_BACKWARDS = (
    r"""(?:[nr]\\{1,4}|[\s"'`,>#*|;:→│-]|\d{1,5}(?=\s)){0,60}((?:[A-Za-z0-9+/=](?!\\))+)"""
)
_LONGEST_KEY = 14_000


def read_key_block(rule: Rule, header: re.Match[str], judge: Judge) -> Iterator[Span]:
    """From the first line on, up to the last line or the first that is no key material."""
    text, position = header.string, header.start()
    end, cursor, doubtful = 0, header.end(), 0
    while doubtful < 6:
        piece = regex(_BEHIND_A_MARGIN).match(text, cursor) or regex(_PIECE).match(text, cursor)
        if not piece:
            break
        cursor = piece.end()
        if piece.lastgroup == "footer":
            end = end and cursor
            break
        if piece.lastgroup == "run" and _is_material(
            piece["run"], follows_more=bool(end) and not doubtful
        ):
            if doubtful > 2 and end:
                break
            end, doubtful = cursor, 0
        else:
            doubtful += 1
            if piece.lastgroup == "run" and not end and doubtful > 2:
                break
    if end:
        dashes = text[max(position - 4, 0) : position] if header[0] else ""
        yield position - (len(dashes) - len(dashes.rstrip("-"))), end


def read_key_tail(rule: Rule, footer: re.Match[str], judge: Judge) -> Iterator[Span]:
    """Back from the last line, for a key whose first line was not pasted."""
    text, position = footer.string, footer.start()
    backwards = text[max(position - _LONGEST_KEY, 0) : position][::-1]
    length = cursor = 0
    while piece := regex(_PIECE_BACKWARDS).match(backwards, cursor):
        if len(piece[1]) >= 16 and _is_material(piece[1][::-1], follows_more=False):
            length = piece.end()
        elif cursor:  # only the last line may be short
            break
        cursor = piece.end()
    if length:
        yield position - length, footer.end()


def _is_material(run: str, *, follows_more: bool) -> bool:
    if "_" in run or regex(r"[0-9a-f]{7,64}").fullmatch(run):
        return not follows_more and is_random(run) and len(run) >= 16
    if len(run) >= 40 or (len(run) >= 8 and run.startswith("MI")):
        return True
    if follows_more and len(run) % 4 == 0 and run.endswith("="):
        return True
    return len(run) >= 8 and is_random(run)
