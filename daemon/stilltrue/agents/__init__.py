"""The agents' front doors: their hooks, and the MCP server."""
