"""Keeps coding agents' notes about a repository true."""

__version__ = "0.1.0"
