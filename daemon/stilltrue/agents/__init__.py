"""The interfaces that agents call: their hooks and the MCP server."""
