"""The MCP server: `tools` describes what it offers, and `answers` does it."""
