"""A host's TOML file, as we add our tables to it and take them out again.

tomlkit deletes a table together with the comments below it, and pads a new one with blank lines
that stay. So lines are added and cut as text, and tomlkit checks what that did. It makes the edit
itself only where the user's layout, such as an inline table, leaves no other way.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from pipeline.base.jsonc import Address, Malformed, newline_of

OUR_COMMENT = "# added by palace-keeper"


class TomlConfig:
    """Our tables are two levels down, as in `[mcp_servers.palace-keeper]`."""

    def __init__(self, text: str | None, undo: Mapping[str, Any]) -> None:
        self.undo = {"blank": True} if text == "" else dict(undo)
        self._text = text or ""
        self._newline = newline_of(self._text)
        self.get(())

    def get(self, address: Address) -> Any:
        value: Any = _read(self._text)
        for key in address:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def add(self, address: Address, key: str | None, value: Any) -> None:
        parent, expected = str(address[0]), self.get(())
        if not isinstance(expected.setdefault(parent, {}), dict):
            raise Malformed(f"`{parent}` is not a table")
        expected[parent][key] = value
        table = tomlkit.dumps({parent: {key: value}}).strip().replace("\n", self._newline)
        body = self._text.removesuffix(self._newline)
        text = f"{body}{self._newline * 2}{table}{self._text[len(body) :]}"
        if not self._accept(text if self._text else table + self._newline, expected):
            document: Any = tomlkit.parse(self._text)
            document[parent][key] = value
            self._require(document.as_string(), expected)

    def remove(self, address: Address) -> None:
        (parent, key), expected = map(str, address), self.get(())
        del expected[parent][key]
        header = rf"""[ \t]*\[[ \t]*{re.escape(parent)}\.["']?{re.escape(key)}["']?(\..*)?\]"""
        table = rf"(?m)(\r?\n){{0,2}}^{header}[^\r\n]*(\r?\n[ \t]*[^\s#\[][^\r\n]*)*"
        text = re.sub(table, "", self._text)
        if re.match(header, self._text):
            text = text.lstrip("\r\n")
        if not self._accept(text, expected):
            document: Any = tomlkit.parse(self._text)
            del document[parent][key]
            self._require(document.as_string(), expected)

    def update(self, address: Address, values: Mapping[str, Any]) -> None:
        present = self.get(address)
        document: Any = tomlkit.parse(self._text)
        for key, value in values.items():
            if present.get(key) != value:
                document[address[0]][address[1]][key] = value
                self._text = document.as_string()

    def add_setting(self, key: str, value: int) -> None:
        """Add a top-level key, with a comment by which any clone can tell that it is ours."""
        # It must precede every table, and a `#:schema` line must stay the first.
        start = self._text.find("\n") + 1 if self._text.startswith("#:") else 0
        line = f"{key} = {value}  {OUR_COMMENT}{self._newline}"
        self._require(self._text[:start] + line + self._text[start:], {key: value, **self.get(())})

    def remove_settings(self) -> None:
        """Take out what `add_setting` added."""
        self._text = re.sub(rf"(?m)^\w+ = \d+ +{OUR_COMMENT}(\r?\n|\Z)", "", self._text)

    def result(self) -> str | None:
        """The file's new text, or None if there should be no file."""
        return self._text if self._text or "blank" in self.undo else None

    def _accept(self, text: str, expected: dict[str, Any]) -> bool:
        with suppress(Malformed):
            if _meaning(_read(text)) == _meaning(expected):
                self._text = text
                return True
        return False

    def _require(self, text: str, expected: dict[str, Any]) -> None:
        if not self._accept(text, expected):
            raise Malformed("its MCP servers are not written as one table each")


def _read(text: str) -> dict[str, Any]:
    try:
        return tomlkit.parse(text).unwrap()
    except TOMLKitError as error:
        line = getattr(error, "line", None)
        raise Malformed(f"{f'line {line}' if line else 'it'} is not valid TOML") from None


def _meaning(values: dict[str, Any]) -> dict[str, Any]:
    """A table that only held ours goes when they do."""
    return {key: value for key, value in values.items() if value != {}}
