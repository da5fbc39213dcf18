"""The records that pass between the parts: session, exchange, learning and project."""
