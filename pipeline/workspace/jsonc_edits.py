"""Edits to JSON with comments that leave every other byte as it is.

`remove` is the exact inverse of `append`, but for the whitespace inside a container that was
empty, which the caller has to put back.
"""

import json
import re
from typing import Any

from pipeline.workspace.jsonc import WHITESPACE, Address, Node, parse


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
