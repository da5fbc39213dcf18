"""The queue of messages typed while the assistant worked. Older versions record them only there.

Its operations seldom say which entry they took, a background task's news waits among the
messages, and some entries are never taken out. So only the person's entries are followed. One that
was taken for absorbed is disowned if it turns out to have a record of its own.
"""

from collections.abc import Callable

from pipeline.hosts.claude_code.prompts import is_typed
from pipeline.hosts.reading.dialogue import Draft
from pipeline.hosts.reading.fields import Record, prose_at, text_at


class Queue:
    def __init__(self, ask: Callable[[str], Draft | None]) -> None:
        self._ask = ask
        self._waiting: list[str] = []
        self._absorbed: list[str] = []  # by the turn that was running; not yet in the dialogue
        self._asked: dict[str, Draft] = {}  # absorbed, and in the dialogue
        self._early: list[str] = []  # recorded before the queue had them
        self._is_dequeued = False  # whether the next prompt comes from here

    def apply(self, record: Record) -> None:
        operation, text = text_at(record, "operation"), prose_at(record, "content")
        if operation == "enqueue" and text in self._early:
            self._early.remove(text)
        elif operation == "enqueue":
            self._waiting += [text] if is_typed(text) else []
        elif operation == "dequeue":
            self._is_dequeued = True
        elif operation == "popAll":  # taken back to be edited
            self.recorded(text)
            self._waiting.clear()
        elif text in self._waiting or (self._waiting and not text):
            left = self._waiting.pop(self._waiting.index(text) if text else 0)
            # Versions that give a reason also give the message a record of its own.
            if operation == "remove" and "reason" not in record:
                self._absorbed.append(left)

    def recorded(self, text: str) -> bool:
        """This text has a record of its own. Returns whether the queue had a copy."""
        for entries in (self._absorbed, self._waiting):
            if found := _parts_of(text, entries):
                entries[:] = [entry for n, entry in enumerate(entries) if n not in found]
                return True
        asked = list(self._asked)
        for position in (found := _parts_of(text, asked)):
            self._asked.pop(asked[position]).disown()
        return bool(found)

    def attached(self, text: str) -> None:
        """This text was given to the running turn, in a record of its own."""
        if not self.recorded(text):
            self._early.append(text)

    def prompted(self, text: str) -> None:
        """A turn begins with this text: from the queue, or else typed once it was empty."""
        was_dequeued, self._is_dequeued = self._is_dequeued, False
        if not is_typed(text):
            return
        if not was_dequeued:
            self._asked.clear()
            self.recorded(text)
            self._waiting.clear()
        elif not self.recorded(text) and self._waiting and self._waiting[0].startswith(("/", "!")):
            del self._waiting[0]  # a command, whose record is worded in another way

    def is_empty(self) -> bool:
        return not (self._waiting or self._absorbed or self._asked or self._early)

    def flush(self) -> None:
        """Give the dialogue the absorbed messages that have no record so far."""
        for text in self._absorbed:
            if draft := self._ask(text):
                self._asked[text] = draft
        self._absorbed.clear()
        self._early.clear()


def _parts_of(text: str, entries: list[str]) -> list[int]:
    """The positions of the entries in a text. Those that leave together may share a record."""
    if text in entries:
        return [entries.index(text)]
    return [n for n, entry in enumerate(entries) if f"\n{entry.strip()}\n" in f"\n{text}\n"]
