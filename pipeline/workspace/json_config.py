"""A host's JSON file, as we add our entries to it and take them out again."""

import json
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from pipeline.base import jsonc
from pipeline.base.jsonc import Address, Malformed
from pipeline.scrub import scrub


class JsonConfig:
    """`undo` holds the little that the edited text cannot tell, and is all that the ledger keeps.

    Without it, as in another clone, whatever our entries leave empty is removed with them.
    """

    def __init__(self, text: str | None, undo: Mapping[str, Any]) -> None:
        self.undo = deepcopy(dict(undo))
        self._original = text
        self._text = text or ""
        if jsonc.is_blank(self._text):
            self.undo = {} if text is None else {"blank": True}
            self._text = "{}" + jsonc.newline_of(self._text) + self._text
        if not isinstance(self.get(()), dict):
            raise Malformed("the top level is not an object")
        self._unedited = self._text
        self._is_emptied = False

    def get(self, address: Address) -> Any:
        """The value there, or None."""
        node = self._node(address)
        return node.value if node else None

    def add(self, address: Address, key: str | None, value: Any) -> None:
        """Append to an object, or with no key to an array, making it if need be."""
        if self._node(address) is None:
            self.add(address[:-1], str(address[-1]), [value] if key is None else {key: value})
            return
        kind, wanted = (list, "a list") if key is None else (dict, "an object")
        if not isinstance(self.get(address), kind):
            raise Malformed(f"`{'.'.join(map(str, address))}` is not {wanted}")
        written = jsonc.source(self._text, address)
        is_new_file = self._original is None or (not address and "blank" in self.undo)
        if jsonc.is_bare(written) and not is_new_file:
            self.undo[_label(address)] = written
        self._text = jsonc.append(self._text, address, key, value)

    def remove(self, address: Address) -> None:
        """Take a member out, and with it each container that was made to hold it."""
        self._text = jsonc.remove(self._text, address)
        parent = address[:-1]
        if not jsonc.is_bare(jsonc.source(self._text, parent)):
            return
        if written := self.undo.pop(_label(parent), None):
            self._text = jsonc.replace(self._text, parent, written)
        elif parent:
            self.remove(parent)
        else:
            self._is_emptied = True

    def update(self, address: Address, values: Mapping[str, Any]) -> None:
        """Set these members of an object, and leave its others alone."""
        for key, value in values.items():
            if key not in (present := self.get(address)):
                self.add(address, key, value)
            elif present[key] != value:
                written = json.dumps(value, ensure_ascii=False)
                self._text = jsonc.replace(self._text, (*address, key), written)

    def take_over(self, address: Address, values: Mapping[str, Any], *, name: str) -> bool:
        """Update an entry of the user's so that `give_back` can undo it.

        Refuses if that would mean keeping a copy of a secret.
        """
        present = self.get(address)
        earlier = {
            key: jsonc.source(self._text, (*address, key)) if key in present else None
            for key in values
        }
        if any(written and scrub(written) != written for written in earlier.values()):
            return False
        self.undo[f"taken {name}"] = earlier
        self.update(address, values)
        return True

    def give_back(self, address: Address, *, name: str) -> bool:
        """Restore an entry, if it is one that we took over."""
        earlier = self.undo.pop(f"taken {name}", None)
        for key, written in reversed((earlier or {}).items()):
            if key not in self.get(address):
                continue
            if written is None:
                self.remove((*address, key))
            else:
                self._text = jsonc.replace(self._text, (*address, key), written)
        return earlier is not None

    def rename(self, address: Address, key: str) -> None:
        self._text = jsonc.rename(self._text, address, key)

    def result(self) -> str | None:
        """The file's new text, or None if there should be no file."""
        if self._text == self._unedited:
            return self._original
        root = jsonc.parse(self._text)
        if root.members or not self._is_emptied:
            return self._text
        after = self._text[root.end :]
        rest = self._text[: root.start] + after.removeprefix(jsonc.newline_of(after))
        return rest if rest.strip() or "blank" in self.undo else None

    def _node(self, address: Address) -> jsonc.Node | None:
        root = jsonc.parse(self._text)
        try:
            return root.at(address)
        except ValueError:
            return None


def _label(address: Address) -> str:
    return f"empty /{'/'.join(map(str, address))}"
