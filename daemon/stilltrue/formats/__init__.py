"""Files to memories, one module a format."""
