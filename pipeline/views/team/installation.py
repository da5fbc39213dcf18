"""This installation's random name in a team's palace. It is part of each drawer's source."""

import os
import re

from pipeline.archive import ledger
from pipeline.model.installation import Installation
from pipeline.views.team.membership import Team

PAGE = "installation"
NAME_IN_SOURCE = r"[/\\](team-[0-9a-f]{16})[/\\]"  # PostgreSQL reads this too


def read(team: Team) -> Installation:
    found = Installation(**ledger.read(PAGE).get(team.namespace, {}))
    return found._replace(former=tuple(found.former))


def save(team: Team, installation: Installation) -> None:
    with ledger.editing(PAGE) as entries:
        entries[team.namespace] = installation._asdict()


def renamed(installation: Installation) -> Installation:
    return Installation(f"team-{os.urandom(8).hex()}", installation.names)


def name_in(source: str) -> str:
    """The installation that filed a drawer, or nothing if palace-keeper did not."""
    found = re.search(NAME_IN_SOURCE, source)
    return found[1] if found else ""
