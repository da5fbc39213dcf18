"""A session's passages cut into chunks, which are short enough for the model to read whole."""

from collections.abc import Iterator
from hashlib import blake2b
from itertools import groupby, islice
from typing import NamedTuple

from pipeline.base.text import encodable
from pipeline.model.session import Session
from pipeline.views.index.passages import cut, passages_of, without_extras

LONGEST = 700  # characters, which for nearly all chunks is under the model's 256 tokens
MOST_PASSAGES = 50  # of one exchange: the rest of a pasted log is left to the keywords
DIGEST_SIZE = 8


class Chunk(NamedTuple):
    position: int  # of its exchange
    passage: int  # which of that exchange's, from 0
    text: str
    digest: bytes  # of the text, so that it is embedded only once


def chunks_of(session: Session) -> Iterator[Chunk]:
    for position, passages in groupby(passages_of(session), lambda each: each[0]):
        for passage, (_, texts) in enumerate(islice(passages, MOST_PASSAGES)):
            for column in (texts.prompt, texts.answer, texts.notes):
                for piece in cut(encodable(without_extras(column)), LONGEST):
                    if text := piece.strip():
                        digest = blake2b(text.encode(), digest_size=DIGEST_SIZE).digest()
                        yield Chunk(position, passage, text, digest)
