"""Which scrub rules the whole archive has been through."""

from pipeline.archive import ledger
from pipeline.scrub import fingerprint, scrub


def record(rules: str) -> None:
    with ledger.editing("scrubbed") as entries:
        entries["rules"] = rules


def are_current() -> bool:
    return ledger.read("scrubbed").get("rules") == fingerprint()


def on_the_way_out(stored: str) -> str:
    """Stored text, scrubbed again if a rule has changed and the `scrub` task has yet to run."""
    return stored if not stored or are_current() else scrub(stored)
