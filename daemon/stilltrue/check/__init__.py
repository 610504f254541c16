"""Checks a workspace's memories, and produces findings and provenance. The entry point is `run.check`."""
