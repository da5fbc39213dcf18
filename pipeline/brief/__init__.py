"""What a chat is given: the brief at its start, and recall for a prompt."""

from collections.abc import Sequence
from typing import NamedTuple


class Given(NamedTuple):
    """What is given to a chat."""

    context: str = ""  # for the model
    notice: str = ""  # for the person
    ids: Sequence[str] = ()  # of the exchanges that it quotes
