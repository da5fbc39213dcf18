"""The way in: finding transcripts, and bringing their sessions into the archive."""
