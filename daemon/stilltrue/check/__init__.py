"""A snapshot and the memories in, findings and provenance out. `run.check` is the one way in."""
