"""What a session's commands tell a brief: `pitfalls`, and `checks`. `shell` takes them apart."""
