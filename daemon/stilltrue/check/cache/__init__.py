"""The cache that makes the next check cheap, and its invalidation."""
