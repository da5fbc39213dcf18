"""Which scrub rules the whole archive has been through."""

from collections.abc import Callable

from pipeline.archive import ledger
from pipeline.model.session import Session
from pipeline.scrub import fingerprint, scrub, scrub_together


def record(rules: str) -> None:
    with ledger.editing("scrubbed") as entries:
        entries["rules"] = rules


def are_current() -> bool:
    return ledger.read("scrubbed").get("rules") == fingerprint()


def on_the_way_out() -> Callable[[str], str]:
    """For stored text: it scrubs again if a rule has changed and `scrub` has yet to run."""
    return str if are_current() else scrub


def under_current_rules(session: Session) -> Session:
    """For the time between a change of rules and the `scrub` task."""
    if are_current():
        return session
    return session.given_texts(scrub_together(session.texts()).texts)
