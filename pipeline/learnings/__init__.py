"""Learnings: the log in the repository, the private ones, and how a new one relates to them."""
