"""Making vectors, and searching, in this process and in the home that it has been given."""

import os
import random
from functools import cache
from unittest.mock import patch

from benchmarks.harness import Home
from pipeline import settings
from pipeline.privacy.scope import Scope
from pipeline.search import recall, semantic
from pipeline.views import vectors
from pipeline.views.vectors.encoder import DIMENSIONS, Encoder

_one_encoder = cache(Encoder)


def embed_all() -> None:
    """As `reseed` does, without its mining."""
    vectors.embed(settings.load(), None, background=False)


def embed_at_random(home: Home) -> None:
    """Searching these takes as long as searching real ones, which would take an hour to make."""
    chance, small = random.Random(0), bytes(n % 64 - 32 & 255 for n in range(256))

    def packed(_: Encoder, texts: list[str]) -> list[bytes]:
        return [chance.randbytes(DIMENSIONS).translate(small) for _ in texts]

    with (
        patch.dict(os.environ, home.environment, clear=True),
        patch.object(Encoder, "packed", packed),
    ):
        embed_all()


def sessions_found(query: str, scope: Scope | None, *, limit: int, keywords: bool) -> list[str]:
    """The id of each hit. The model is loaded once, and not for each query."""
    with patch.object(semantic, "Encoder", _one_encoder):
        hits, notice = recall.recall(query, scope, limit=limit, keywords=keywords)
    if "only keywords" in notice or "keywords only" in notice:
        raise SystemExit(notice)
    return [hit.id for hit in hits]
