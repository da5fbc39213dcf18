"""The work that hooks leave behind: saving a session, the sweep, and mining."""
