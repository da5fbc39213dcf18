"""Reaching the server. No message from here quotes the connection string, or the driver."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from pipeline.base import environment
from pipeline.base.errors import UserError
from pipeline.model.session import REDACTED
from pipeline.views.team.membership import Team

if TYPE_CHECKING:
    import psycopg

    Connection = psycopg.Connection[tuple[Any, ...]]

VARIABLE = "PALACE_KEEPER_TEAM_DSN"
DEFAULTS = {"connect_timeout": "2", "keepalives_idle": "30", "tcp_user_timeout": "60000"}

# The driver's words, and ours. Any other failure to connect counts as an outage.
REFUSALS = {
    "password": "The team's server refused your password. Correct it, in ~/.pgpass if it is there.",
    "definition of service": "`team.service` is not in your ~/.pg_service.conf. Add it there.",
    "service file": "PostgreSQL cannot read your ~/.pg_service.conf. Create or correct it.",
    "pg_hba.conf": "The team's server does not admit this machine. Ask for a line in pg_hba.conf.",
    "does not exist": "The team's server has no such database or role. Correct your connection.",
    "certificate": "The team's server failed the check of certificates. Check `sslrootcert`.",
    "invalid": "PostgreSQL does not accept an option of your connection. Correct it.",
}


class Unreachable(UserError):
    """An outage, which needs nothing from the person."""

    def __init__(self) -> None:
        super().__init__("The team's server does not answer.")


def parameters(team: Team) -> dict[str, str]:
    """Never from PGHOST and its kin alone: in an editor, those may name a project's database."""
    try:
        from psycopg import Error, conninfo
    except ImportError:
        raise UserError(
            "The team's palace needs PostgreSQL's driver. Install `palace-keeper[team]`."
        ) from None
    if not (given := os.environ.get(VARIABLE, "").strip()):
        if not team.service:
            raise UserError(f"No team's server is named. Set `team.service`, or {VARIABLE}.")
        return DEFAULTS | {"service": team.service}
    try:
        return DEFAULTS | {key: str(text) for key, text in conninfo.conninfo_to_dict(given).items()}
    except (Error, UnicodeError):
        raise UserError(
            f"{VARIABLE} is not a connection string. Write postgresql://USER@HOST/DATABASE."
        ) from None


def diversions(team: Team) -> tuple[str, ...]:
    """The variables that would take the password to another server than the one that is named."""
    is_named = any(map(parameters(team).get, ("service", "host", "hostaddr")))
    return ("PGHOST", "PGHOSTADDR", "PGPORT", "PGSERVICE") if is_named else ()


def for_mempalace(team: Team, application_name: str) -> str:
    """All in the query: MemPalace writes the rest to a file, and a `key=value` string whole."""
    chosen = parameters(team) | {"application_name": application_name}
    return f"postgresql://?{urlencode(chosen, quote_via=quote)}"


@contextmanager
def connect(team: Team) -> Iterator["Connection"]:
    address = for_mempalace(team, "palace-keeper")
    import psycopg

    try:
        # No parameter can overrule them without overruling the service's file too.
        with environment.hiding(diversions(team)):
            connection = psycopg.connect(address, autocommit=True)
    except psycopg.Error as error:
        said = str(error).lower()
        refusal = next((ours for theirs, ours in REFUSALS.items() if theirs in said), "")
        raise (UserError(refusal) if refusal else Unreachable()) from None
    try:
        with connection:
            yield connection
    except psycopg.errors.InsufficientPrivilege:
        raise UserError(
            "Your role on the team's server may not use the team's tables. Ask for the team's role."
        ) from None
    except psycopg.Error as error:
        # No state means a lost connection, 08 a failed one, and 57 a server that is stopping.
        if (error.sqlstate or "08").startswith(("08", "57")):
            raise Unreachable from None
        raise UserError(
            f"The team's server failed ({type(error).__name__}, SQLSTATE {error.sqlstate}). "
            "Its log says why."
        ) from None


def without_password(error: UserError, team: Team) -> UserError:
    """MemPalace's own failure, which ends with whatever it printed last."""
    message = str(error)
    if password := parameters(team).get("password"):
        for spelling in (password, quote(password, safe="")):
            message = message.replace(spelling, REDACTED)
    return UserError(f"In the team's palace: {message}")
