"""Entry points that keep running: the MCP server and the local page."""
