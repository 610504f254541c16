"""Learns workflows from a repository's history."""
