"""What the person keeps out or takes back: private text, pauses and erasures."""
