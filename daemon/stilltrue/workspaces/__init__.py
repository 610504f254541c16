"""Finds the workspace that a path belongs to, and passes requests for a check to the daemon."""
