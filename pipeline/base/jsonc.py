"""JSON with comments and trailing commas: reading it, and edits that change no other byte.

`remove` is the exact inverse of `append`, but for the whitespace inside a container that was
empty, which the caller has to put back.
"""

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


def append(text: str, address: Address, key: str | None, value: Any) -> str:
    """Add a last member to an object, or with no key to an array, in the file's own style."""
    root = parse(text)
    container = root.at(address)
    gap, newline, unit = container.closing_gap, newline_of(text), _indent_unit(text, root)
    outer = newline + _indent_at(text, container.start)
    last = container.members[-1] if container.members else None
    if last and _breaks_line(text[last.gap.start : last.gap.end]):
        lead = newline + _indent_at(text, last.gap.end)
    elif gap.ends_comment or not (last or _is_one_line(text, root)):
        lead = outer + unit
    else:
        lead = " " if last else ""
    member = lead + (f"{json.dumps(key)}: " if key is not None else "") + _render(value, lead, unit)
    if last and last.comma is None:
        between = text[last.node.end : gap.start]
        return _splice(text, last.node.end, gap.start, f",{between}{member}")
    if last:
        member += ","
    elif lead and gap.start == container.start + 1:
        return _splice(text, gap.start, gap.end, member + outer)
    return _splice(text, gap.start, gap.start, member)


def remove(text: str, address: Address) -> str:
    """Take a member out, with one comma. Comments around it stay."""
    container = parse(text).at(address[:-1])
    position = container.position(address[-1])
    member = container.members[position]
    if member.comma is not None:
        text = _splice(text, member.comma, member.comma + 1, "")
    needs_break = member.gap.ends_comment and text[member.node.end] not in "\r\n"
    text = _splice(text, member.gap.end if needs_break else member.gap.start, member.node.end, "")
    if member.comma is None and position and (comma := container.members[position - 1].comma):
        text = _splice(text, comma, comma + 1, "")
    return text


def source(text: str, address: Address) -> str:
    """A value as it is written."""
    node = parse(text).at(address)
    return text[node.start : node.end]


def replace(text: str, address: Address, written: str) -> str:
    node = parse(text).at(address)
    return _splice(text, node.start, node.end, written)


def rename(text: str, address: Address, key: str) -> str:
    container = parse(text).at(address[:-1])
    member = container.members[container.position(address[-1])]
    return _splice(text, member.gap.end, member.key_end, json.dumps(key))


def is_bare(written: str) -> bool:
    """Whether this is an object or an array without members or comments."""
    return written[0] in "{[" and not written[1:-1].strip(WHITESPACE)


def newline_of(text: str) -> str:
    found = re.search(r"\r\n|\n|\r", text)
    return found[0] if found else "\n"


def _render(value: Any, lead: str, unit: str) -> str:
    if not _breaks_line(lead):
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, ensure_ascii=False, indent=unit).replace("\n", lead)


def _indent_unit(text: str, root: Node) -> str:
    for member in root.members:
        if _breaks_line(text[member.gap.start : member.gap.end]):
            return _indent_at(text, member.gap.end)
    return "  "


def _indent_at(text: str, offset: int) -> str:
    line = text[max(text.rfind("\n", 0, offset), text.rfind("\r", 0, offset)) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _is_one_line(text: str, root: Node) -> bool:
    return bool(root.members) and not _breaks_line(text[root.start : root.end])


def _breaks_line(text: str) -> bool:
    return "\n" in text or "\r" in text


def _splice(text: str, start: int, end: int, new: str) -> str:
    return text[:start] + new + text[end:]
