"""Whole chat messages, with and without secrets, in the batches in which a model wrote them.

The writer had not seen the rules. Each line of `batches/N.jsonl` is a message, in which `«hex:32»`
stands for a secret and `⟦hex:32⟧` for random text that is none. A batch gives a figure for unseen
text only while nobody has read it or its misses. Once somebody has, it belongs in `TUNED_ON`.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from benchmarks.secret_corpus.cases import Case, Kind, fill_case
from benchmarks.secret_corpus.values import WORDS, draw

TUNED_ON, HELD_OUT = (1, 2, 3), (4, 5, 6)
ALPHABETS = {"alnum": "b62", "lower": "b36", "upper": "B36", "b64url": "url", "base32": "B32"}
EVERYDAY = (
    "river stone window paper garden silver orange winter horse table candle bridge yellow monkey "
    "coffee planet rocket summer dragon purple castle forest pencil button mirror basket island "
    "ladder hammer jacket engine valley tiger ocean cloud apple chair green happy quiet brave swift"
)
LEXICON = (*WORDS, *EVERYDAY.split())
LEET = str.maketrans("aeios", "43105")


def messages(batch: int, seed: int) -> Iterator[Case]:
    lines = (Path(__file__).parent / "batches" / f"{batch}.jsonl").read_text("utf-8").splitlines()
    for number, line in enumerate(lines, 1):
        template = json.loads(line)["text"]
        kind = Kind("messages", f"{batch}:{number}", template, is_minimum=False)
        fields = re.sub("⟦(.*?)⟧", r"‹\1›", re.sub("«(.*?)»", r"«‹\1›»", template))
        yield fill_case(kind, "message", fields, Random(f"{seed}/{kind.name}"), _draw)


def _draw(field: str, rng: Random) -> str:
    name, _, size = field.partition(":")
    if name == "words":
        count, _, separator = size.partition(":")
        return separator.join(rng.sample(LEXICON, int(count)))
    if name == "jwt":
        return f"eyJhbGciOiJIUzI1NiJ9.{draw('claims', rng)}.{draw('url:43', rng)}"
    if name == "password":
        return _chosen_password(rng)
    if name == "strong":
        characters = [*draw(f"b62:{int(size) - 2}", rng), *rng.choices("!@#$%^&*-_+=?", k=2)]
        return "".join(rng.sample(characters, len(characters)))
    return draw(f"{ALPHABETS.get(name, name)}:{size}" if size else name, rng)


def _chosen_password(rng: Random) -> str:
    """One of the sorts that people make up."""
    first, second = rng.sample(LEXICON, 2)
    number, year, symbol = rng.randint(1, 999), rng.randint(1970, 2030), rng.choice("!!!@#$*")
    return rng.choice(
        (
            f"{first.title()}{year}{symbol}",
            f"{first.title()}{symbol}{number}",
            f"{first.title()}{second.title()}{number}",
            f"{first.title()}{rng.choice('-_')}{second.title()}{number}{symbol}",
            f"{first[0].upper()}{first[1:].translate(LEET)}{second}{number}",
            f"{first}{second}{number}",
            f"{first}{year}",
        )
    )
