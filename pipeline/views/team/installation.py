"""This installation's random name in a team's palace. It is part of each drawer's source.

A copy of the data folder has the same name. So at each visit we leave a new numbered ticket on
the server, and whoever finds one there that it did not leave takes another name.
"""

import os
import re
from typing import NamedTuple

from pipeline.archive import ledger
from pipeline.views.team.membership import Team

PAGE = "installation"
NAME_IN_SOURCE = r"[/\\](team-[0-9a-f]{16})[/\\]"  # PostgreSQL reads this too


class Installation(NamedTuple):
    name: str = ""  # empty before the first visit
    former: tuple[str, ...] = ()  # names that we had before we were copied or restored
    ticket: str = ""  # that the server has confirmed
    offered: str = ""  # that it may have, if we were stopped before it could confirm

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.former) if self.name else ()

    def renamed(self) -> "Installation":
        return Installation(f"team-{os.urandom(8).hex()}", self.names)

    def was_copied(self, on_server: str) -> bool:
        is_ours = on_server in (self.ticket, self.offered)
        return not is_ours and _number(on_server) >= max(_number(self.ticket), 1)

    def was_forgotten(self, on_server: str) -> bool:
        """Whether the server is new to us, or went back to a backup."""
        return _number(on_server) < max(_number(self.ticket), 1)

    def offering(self, on_server: str) -> "Installation":
        number = max(_number(on_server), _number(self.ticket)) + 1
        return self._replace(ticket=on_server, offered=f"{number}-{os.urandom(8).hex()}")


def read(team: Team) -> Installation:
    found = Installation(**ledger.read(PAGE).get(team.namespace, {}))
    return found._replace(former=tuple(found.former))


def save(team: Team, installation: Installation) -> None:
    with ledger.editing(PAGE) as entries:
        entries[team.namespace] = installation._asdict()


def name_in(source: str) -> str:
    """The installation that filed a drawer, or nothing if palace-keeper did not."""
    found = re.search(NAME_IN_SOURCE, source)
    return found[1] if found else ""


def _number(ticket: str) -> int:
    digits = ticket.partition("-")[0]
    return int(digits) if digits.isdecimal() else 0
