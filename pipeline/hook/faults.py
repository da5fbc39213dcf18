"""Where a hook's failures go: to `status` and the log, and never to the host."""

from collections.abc import Iterator
from contextlib import contextmanager

from pipeline import health
from pipeline.errors import describe


class Faults:
    """The failures of one hook call."""

    def __init__(self, *, is_recorded: bool) -> None:
        self.messages: list[str] = []
        self._is_recorded = is_recorded

    @contextmanager
    def caught(self, step: str) -> Iterator[None]:
        """Run a step, so that its failure stops no other and its success clears an earlier one."""
        try:
            yield
        except Exception as error:
            self.messages.append(describe(error))
            if self._is_recorded:
                health.record_failure(step, self.messages[-1])
        else:
            if self._is_recorded:
                health.clear(step)
