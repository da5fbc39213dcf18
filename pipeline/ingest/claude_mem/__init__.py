"""Moving a claude-mem database into the archive."""
