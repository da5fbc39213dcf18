"""Messages typed while the assistant worked. Older versions record them only in their queue."""

from pipeline.hosts.reading.fields import Record, prose_at, text_at

_TASK = '{"task_id":'  # a background task's news waits in the same queue


class Queue:
    def __init__(self) -> None:
        self._waiting: list[str] = []
        self._absorbed: list[str] = []

    def apply(self, record: Record) -> None:
        operation = text_at(record, "operation")
        text = prose_at(record, "content")
        if operation == "enqueue":
            self._waiting.append(text)
        elif operation == "popAll":  # taken back to be edited
            self._waiting.clear()
        elif text in self._waiting or (self._waiting and not text):
            left = self._waiting.pop(self._waiting.index(text) if text else 0)
            # Versions that give a reason also give the message a record of its own.
            if operation == "remove" and "reason" not in record and not left.startswith(_TASK):
                self._absorbed.append(left)

    def recorded(self, text: str) -> None:
        """The message has a record of its own, so the queue's copy is not needed."""
        self._absorbed = [absorbed for absorbed in self._absorbed if absorbed != text]
        self._waiting = ["" if waiting == text else waiting for waiting in self._waiting]

    def take_unrecorded(self) -> list[str]:
        taken, self._absorbed = self._absorbed, []
        return taken
