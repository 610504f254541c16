"""Hands an agent what is still true, and records what it learns. The prompt hook runs this, so imports stay light."""
