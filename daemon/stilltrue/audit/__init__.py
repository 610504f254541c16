"""Hands memories to an agent to read, and checks and stores its answers."""
