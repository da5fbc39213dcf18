"""Our scrubbed copy of every session, and the ledger. Everything else is made from these."""
