"""Reading JSON with comments and trailing commas, and noting where each part of it is."""

import json
import re
from functools import lru_cache
from typing import Any, NamedTuple

Address = tuple[str | int, ...]  # the keys and indexes that lead to a value

WHITESPACE = " \t\r\n"
_SKIPPED = re.compile(r"[ \t\r\n]+|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_SCALAR = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|-?[0-9][0-9.eE+-]*|true|false|null')
_CLOSERS = {"{": "}", "[": "]"}
_DEEPEST = 100


class Malformed(ValueError):
    """Says where and what, and never quotes the text, which may hold a secret."""


class Gap(NamedTuple):
    """The whitespace that leads up to a token."""

    start: int
    end: int
    ends_comment: bool  # it follows a `//` comment, which needs its line break


class Member(NamedTuple):
    key: str | int
    gap: Gap
    key_end: int
    node: "Node"
    comma: int | None


class Node(NamedTuple):
    start: int
    end: int
    value: Any
    members: tuple[Member, ...] = ()
    closing_gap: Gap = Gap(0, 0, False)

    def position(self, key: str | int) -> int:
        """Of a key that is repeated the last counts, as it does for the hosts."""
        return max(index for index, member in enumerate(self.members) if member.key == key)

    def at(self, address: Address) -> "Node":
        node = self
        for key in address:
            node = node.members[node.position(key)].node
        return node


@lru_cache(maxsize=1)  # an edit asks about the same text several times
def parse(text: str) -> Node:
    scanner = _Scanner(text)
    scanner.skip()
    root = scanner.value(depth=0)
    if scanner.skip().end < len(text):
        raise scanner.expected("the end of the file")
    return root


def is_blank(text: str) -> bool:
    """Whether there is nothing here but whitespace and comments."""
    return _Scanner(text).skip().end == len(text)


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.offset = 0

    def skip(self) -> Gap:
        start, ends_comment = self.offset, False
        while match := _SKIPPED.match(self.text, self.offset):
            self.offset = match.end()
            if match[0][0] == "/":
                start, ends_comment = self.offset, match[0][1] == "/"
        return Gap(start, self.offset, ends_comment)

    def take(self, mark: str) -> bool:
        is_next = self.text.startswith(mark, self.offset)
        self.offset += is_next
        return is_next

    def value(self, depth: int) -> Node:
        start = self.offset
        if self.text[start : start + 1] in _CLOSERS:
            return self._container(depth)
        match = _SCALAR.match(self.text, start)
        try:
            value = json.loads(match[0] if match else "")
        except ValueError:
            raise self.expected("a value") from None
        self.offset = match.end() if match else start
        return Node(start, self.offset, value)

    def expected(self, what: str) -> Malformed:
        line = self.text.count("\n", 0, self.offset) + 1
        return Malformed(f"line {line} is not valid JSON (expected {what})")

    def _container(self, depth: int) -> Node:
        if depth > _DEEPEST:
            raise self.expected("less nesting")
        start, closer = self.offset, _CLOSERS[self.text[self.offset]]
        self.offset += 1
        members: list[Member] = []
        gap = self.skip()
        while not self.take(closer):
            if members and members[-1].comma is None:
                raise self.expected(f"`,` or `{closer}`")
            key, key_end = self._key() if closer == "}" else (len(members), self.offset)
            node = self.value(depth + 1)
            after = self.skip()
            comma = after.end if self.take(",") else None
            members.append(Member(key, gap, key_end, node, comma))
            gap = after if comma is None else self.skip()
        values = {member.key: member.node.value for member in members}
        value = values if closer == "}" else list(values.values())
        return Node(start, self.offset, value, tuple(members), gap)

    def _key(self) -> tuple[str | int, int]:
        if not self.text.startswith('"', self.offset):
            raise self.expected("a key in double quotes, or `}`")
        key = self.value(depth=0)
        self.skip()
        if not self.take(":"):
            raise self.expected("`:`")
        self.skip()
        return key.value, key.end
