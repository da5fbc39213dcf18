"""A session's passages as chunks of plain prose, which are short enough for the model.

Code, tables, addresses and folders are left to the keywords. They would be two fifths of the work,
and the model makes little of them.
"""

import re
from collections.abc import Iterator
from hashlib import blake2b
from itertools import groupby, islice
from typing import NamedTuple

from pipeline.base.text import encodable
from pipeline.model.session import Session
from pipeline.views.index import prose
from pipeline.views.index.passages import cut, passages_of, without_extras

LONGEST = 500  # characters, or about the 128 tokens that the model was trained on
MOST_PASSAGES = 20  # of one exchange: the rest is a pasted log
DIGEST_SIZE = 8

_NOISE = re.compile(
    r"""(?x) https?://\S+
    | (?<![\w./\\-]) (?:[\w.~-]{0,60}[/\\]){2,20}  # the folders of a path
    | (?<=\w):\d+(?:[-:]\d+)?\b                    # the numbers of lines
    | \b(?=[a-f]*\d)[0-9a-f]{7,}\b                 # hashes
    | [^\w\s.,:;?!'/%+\#-]+ | _ | --+"""
)
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


class Chunk(NamedTuple):
    position: int  # of its exchange
    passage: int  # which of that exchange's, from 0
    text: str
    digest: bytes  # of the text, so that it is embedded only once


def chunks_of(session: Session) -> Iterator[Chunk]:
    for position, passages in groupby(passages_of(session), lambda each: each[0]):
        is_code = [False] * 3  # whether each column's last piece ended inside a fence
        for passage, (_, texts) in enumerate(islice(passages, MOST_PASSAGES)):
            for n, column in enumerate((texts.prompt, texts.answer, texts.notes)):
                markdown = "```\n" * is_code[n] + without_extras(column)
                is_code[n] = markdown.count("```") % 2 == 1
                for text in _pieces(encodable(markdown)):
                    digest = blake2b(text.encode(), digest_size=DIGEST_SIZE).digest()
                    yield Chunk(position, passage, text, digest)


def in_words(text: str) -> str:
    """A text as the model reads it best: `parseHTTPHeader()` becomes `parse HTTP Header`."""
    return " ".join(_HUMP.sub(" ", _NOISE.sub(" ", text)).split())


def _pieces(markdown: str) -> Iterator[str]:
    blocks = (in_words(prose.plain(each)) for each in prose.blocks(markdown) if each != prose.CODE)
    return map(str.strip, cut("\n".join(filter(None, blocks)), LONGEST))
