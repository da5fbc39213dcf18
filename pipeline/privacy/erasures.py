"""What was erased, by position alone: the ledger holds no erased text and no hash of it."""

from pipeline.archive import ledger


def is_erased(key: str) -> bool:
    """Whether this whole session was erased, or kept out by its marker."""
    return key in ledger.read("erased").get("sessions", ())
