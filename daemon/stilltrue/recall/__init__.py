"""Hands an agent what is still true. The prompt hook runs this, so imports stay light."""
