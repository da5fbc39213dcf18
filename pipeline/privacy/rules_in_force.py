"""Which scrub rules the whole archive has been through."""

from pipeline.archive import ledger
from pipeline.scrub import fingerprint


def record(rules: str) -> None:
    with ledger.editing("scrubbed") as entries:
        entries["rules"] = rules


def are_current() -> bool:
    return ledger.read("scrubbed").get("rules") == fingerprint()
