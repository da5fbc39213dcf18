"""Turns the templates into cases, each of which can judge what a scrubber made of it."""

import re
from collections.abc import Callable, Iterator
from hashlib import sha256
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.secret_corpus.values import draw

LEAK_LENGTH = 8
# Each file of kinds: the file of its contexts, and how many of those a kind gets for each seed.
GROUPS = {
    "tokens": ("token_contexts", 6),
    "labelled": ("chat_contexts", 4),
    "traps": ("chat_contexts", 4),
    "harmless": ("chat_contexts", 3),
}
INVISIBLE = str.maketrans("↵␍⇥␛∅␀⍰", "\n\r\t\x1b\u200b\0\ud83d")
FIELD = re.compile("‹(.*?)›")
SECRET = re.compile("«(.*?)»", re.DOTALL)


class Kind(NamedTuple):
    group: str
    name: str
    template: str
    is_minimum: bool

    @property
    def half(self) -> str:
        """Decided by the name alone, so that adding a kind moves no other."""
        return "held-out" if sha256(self.name.encode()).digest()[0] % 2 else "tune"


class Case(NamedTuple):
    kind: Kind
    context: str
    text: str
    secrets: tuple[str, ...]  # the random parts; none in a harmless case
    nearby: tuple[str, ...]  # the text before, between and after the secrets

    def leaks(self, scrubbed: str) -> bool:
        """Whether 8 characters in a row of a random part survive, or all of a shorter one."""
        pieces = (
            secret[start : start + LEAK_LENGTH]
            for secret in self.secrets
            for start in range(max(1, len(secret) - LEAK_LENGTH + 1))
        )
        return any(
            piece in scrubbed and not any(piece in text for text in self.nearby) for piece in pieces
        )

    def is_damaged(self, scrubbed: str) -> bool:
        """Whether anything but the secrets changed."""
        return not re.fullmatch(".*".join(map(re.escape, self.nearby)), scrubbed, re.DOTALL)


def generate(seed: int) -> Iterator[Case]:
    for group, (contexts_file, count) in GROUPS.items():
        contexts = read_kinds(contexts_file)
        for kind in read_kinds(group):
            rng = Random(f"{seed}/{kind.name}")
            template = f"«{kind.template}»" if group == "tokens" else kind.template
            for context in rng.sample(contexts, count):
                yield fill_case(kind, context.name, context.template.replace("§", template), rng)


def read_kinds(group: str) -> list[Kind]:
    kinds = []
    for line in Path(__file__).with_name(f"{group}.txt").read_text("utf-8").splitlines():
        if line and not line.startswith(("#", "[")):
            name, template = line.split(": ", 1)
            kinds.append(Kind(group, name.rstrip("*"), template.translate(INVISIBLE), "*" in name))
    return kinds


def fill_case(
    kind: Kind, context: str, template: str, rng: Random, draw: Callable[[str, Random], str] = draw
) -> Case:
    """The template with a drawn value in each of its fields."""
    secrets: list[str] = []

    def draw_secret(field: re.Match[str]) -> str:
        secrets.append(draw(field[1], rng))
        return secrets[-1]

    parts = SECRET.split(template)  # nearby text at the even places, secrets at the odd ones
    for place, part in enumerate(parts):
        if place % 2 == 0:
            parts[place] = FIELD.sub(lambda field: draw(field[1], rng), part)
        else:
            parts[place] = parts[place - 2] if part == "=" else FIELD.sub(draw_secret, part)
    return Case(kind, context, "".join(parts), tuple(secrets), tuple(parts[::2]))
