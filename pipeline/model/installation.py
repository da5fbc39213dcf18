"""This installation's name in a place that it shares with others: a team's palace, or a mirror.

A copy of the data folder has the same name. So at each visit we leave a new numbered ticket there,
and whoever finds one that it did not leave takes another name.
"""

import os
from typing import NamedTuple


class Installation(NamedTuple):
    name: str = ""  # empty before the first visit
    former: tuple[str, ...] = ()  # names that we had before we were copied or restored
    ticket: str = ""  # that the place has confirmed
    offered: str = ""  # that it may have, if we were stopped before it could confirm

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.former) if self.name else ()

    def was_copied(self, there: str) -> bool:
        is_ours = there in (self.ticket, self.offered)
        return not is_ours and _number(there) >= max(_number(self.ticket), 1)

    def was_forgotten(self, there: str) -> bool:
        """Whether the place is new to us, or went back to a backup."""
        return _number(there) < max(_number(self.ticket), 1)

    def offering(self, there: str) -> "Installation":
        number = max(_number(there), _number(self.ticket)) + 1
        return self._replace(ticket=there, offered=f"{number}-{os.urandom(8).hex()}")


def _number(ticket: str) -> int:
    digits = ticket.partition("-")[0]
    return int(digits) if digits.isdecimal() else 0
