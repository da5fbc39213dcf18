"""Bytes as text, and back. Files that people or hosts wrote are decoded here and nowhere else."""

import codecs
import re
from json import detect_encoding
from os import PathLike

from pipeline.base.errors import UserError

UTF16_MARKS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
# What a terminal acts on, and what turns the direction of the text around it.
_ACTIVE = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


def decode(content: bytes | bytearray, errors: str = "replace") -> str:
    """The text in UTF-8, or in the wider form that its first bytes show, without its mark."""
    return content.decode(detect_encoding(content), errors)


def read_users_text(path: PathLike[str]) -> str:
    """The text of a file that a person saved, or an error if a byte of it is not text."""
    with open(path, "rb") as file:
        return users_text(file.read(), path)


def users_text(content: bytes, path: PathLike[str] | str) -> str:
    try:
        return decode(content, "strict")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}: line {line} is not UTF-8 text. Save it as UTF-8.") from None


def decode_exactly(content: bytes | None) -> str:
    """Text to edit, of which `encode_like` makes the same bytes, mark and stray ones included."""
    return (content or b"").decode(*_codec(content or b""))


def encode_like(text: str, original: bytes | None) -> bytes:
    return text.encode(*_codec(original or b""))


def encodable(text: str) -> str:
    """Text without lone surrogates, which UTF-8, SQLite and strict JSON parsers refuse."""
    return text.encode(errors="replace").decode()


def inert(text: str) -> str:
    """A chat's text without escape sequences or direction overrides, which could disguise it."""
    if text.replace("\n", "").isprintable():  # as most is; a hook need not compile the pattern
        return text
    return re.sub(rf"{_ACTIVE}|\r(?!\n)", "\ufffd", text)


def inert_json(document: str) -> str:
    """JSON with those characters escaped, so that it reads back as it was."""
    return re.sub(_ACTIVE, lambda found: f"\\u{ord(found[0]):04x}", document)


def _codec(content: bytes) -> tuple[str, str]:
    if content[:2] in UTF16_MARKS and len(content) % 2 == 0:
        return UTF16_MARKS[content[:2]], "surrogatepass"
    return "utf-8", "surrogateescape"
