"""Any text as one cell of a Markdown table, and back.

A model reads the source of the table, so only what could act as markup is escaped, and plain
`code spans` are left as they were typed.
"""

import html
import re

# Control characters, line separators, and invisible ones that reorder or hide text.
_UNPRINTABLE = (
    r"\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f"
)
_TO_ESCAPE = re.compile(
    rf"""
      (?P<code> (?<!`) ` (?: (?!\\\|) [^`{_UNPRINTABLE}] )+ ` (?!`) )
    | (?P<numbered> [{_UNPRINTABLE}] | \A\s | \s\Z
        | (?<![A-Za-z0-9]) @ (?=\S*[./\\]\S)  # hosts load @path, even after a backslash
      )
    | [`*] | \\(?![^\W_]) | <(?![ =\d]) | <(?=\S*@) | \](?=[(\[]) | \[(?=\[) | &(?=\#?\w+;)
    | (?<![^\W_])_ | _(?![^\W_]) | ~(?=.*~) | (?<=~)~
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPED = re.compile(
    r"""
      \\ (?P<punctuation> [!-/:-@\[-`{-~] )
    | (?P<ticks> `+ ) (?!`) .*? (?<!`) (?P=ticks) (?!`)
    | (?P<line_break> <br\ ?/?> )
    | &\# (?P<number> \d{1,6} ) ;
    | (?P<entity> &\#?\w+; )
    """,
    re.VERBOSE | re.IGNORECASE,
)


def encode(text: str) -> str:
    return _TO_ESCAPE.sub(_escape, text).replace("|", r"\|")


def decode(cell: str) -> str:
    return _ESCAPED.sub(_unescape, cell.replace(r"\|", "|"))


def split(line: str) -> list[str]:
    """The cells of a row, still encoded, with any that the header has no column for."""
    inner = re.sub(r"\A\||(?<!\\)\|\Z", "", line.lstrip(" \t>").rstrip())
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", inner)]


def _escape(match: re.Match[str]) -> str:
    if match["numbered"]:
        return "<br>" if match[0] == "\n" else f"&#{ord(match[0])};"
    return match["code"] or f"\\{match[0]}"


def _unescape(match: re.Match[str]) -> str:
    if match["number"]:
        return chr(int(match["number"]))
    if match["entity"]:
        return html.unescape(match[0])
    return "\n" if match["line_break"] else match["punctuation"] or match[0]
