"""Keeps secrets out of what is stored and shown. `secrets` is the way in."""
